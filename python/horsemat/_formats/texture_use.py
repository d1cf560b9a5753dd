"""How a material reads an image, which decides how the image is shrunk."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from horsemat._model.binding import Sampling

from .surface import Surface
from .value import Sample, Value, apply


@dataclass(frozen=True)
class Cutoff:
    """The alpha test that a masked material applies to one channel of an image."""

    channel: int
    threshold: float
    """The value of the decoded texel at which opacity reaches the material's cutoff."""
    is_inverted: bool
    """Whether the texels below the threshold are the visible ones."""


@dataclass(frozen=True)
class TextureUse:
    """How a material reads an image."""

    channels: frozenset[int] = frozenset(range(3))
    srgb: bool = False
    is_normal: bool = False
    is_cutout: bool = False
    weight: Value | None = None
    """Each texel's visibility. It weights the colour when the image is shrunk, so that hidden texels do not count."""
    cutoff: Cutoff | None = None

    def __or__(self, other: TextureUse) -> TextureUse:
        """Combine two uses of one image."""
        # If the colour channels are also read as scalars, they must be averaged without a weight.
        weights = {each.weight for each in (self, other) if each.channels != {3}}
        return TextureUse(
            self.channels | other.channels,
            self.srgb or other.srgb,
            self.is_normal and other.is_normal,
            self.is_cutout or other.is_cutout,
            weights.pop() if len(weights) == 1 else None,
            self.cutoff or other.cutoff,
        )


class Opacity:
    """Adds a surface's opacity to the TextureUse of its images, as a weight or a cutoff."""

    def __init__(self, surface: Surface) -> None:
        self._weight: Value | None = None
        self._cutoff: float | None = None
        if not surface.shader.is_built_in or surface.blend_mode in ("opaque", "premultiplied"):
            return
        if "opacity" not in surface.shader.parameters:
            return
        weight = surface["opacity"]
        if surface.blend_mode == "mask":
            cutoff = surface["alpha_cutoff"]
            weight = apply(np.greater_equal, weight, cutoff)
            self._cutoff = None if cutoff.samples else cutoff.numbers[0]
        if weight.samples and not any(each.image.is_missing for each in weight.samples):
            self._weight = weight

    def of_color(self, use: TextureUse, sampling: Sampling) -> TextureUse:
        """Weight a colour map by the opacity, if the two have the same UV mapping."""
        if self._weight and all(sampling.overlays(each.sampling) for each in self._weight.samples):
            return replace(use, weight=self._weight)
        return use

    def held_in(self, use: TextureUse, channel: int, scale: float, bias: float = 0) -> TextureUse:
        """Add the alpha cutoff to the use of an image whose `scale * texel[channel] + bias` is the opacity."""
        if self._cutoff is None or scale == 0:
            return use
        return replace(use, cutoff=Cutoff(channel, (self._cutoff - bias) / scale, scale < 0))

    def of_number(self, sample: Sample, is_opacity: bool) -> TextureUse:
        """Return the use of an image that is read as a scalar."""
        use = TextureUse(frozenset([sample.channel]), sample.srgb)
        return self.held_in(use, sample.channel, sample.scale, sample.bias) if is_opacity else use
