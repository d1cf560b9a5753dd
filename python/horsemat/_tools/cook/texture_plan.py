"""Choosing the texture for each of a material's samplers. A texture's name holds a hash of its inputs."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from horsemat._base.digests import DigestCache
from horsemat._base.errors import InputError
from horsemat._base.files import display_path
from horsemat._formats.filenames import safe_filename
from horsemat._formats.gpu_containers import CUBE_FACES, TextureKind
from horsemat._formats.texture_use import TextureUse
from horsemat._model.binding import Layer, TextureBinding
from horsemat._model.image import EncodedImage, Image, image_hash
from horsemat._model.resolved import ResolvedMaterial
from horsemat._model.shader_info import Parameter, float_count

from .options import TextureOptions

_KINDS: dict[str, TextureKind] = {"sampler2D": "2d", "sampler2DArray": "array", "samplerCube": "cube"}
_OPACITY_SOURCES = ("albedo", "opacity", "alpha_cutoff")
_PLACEHOLDER_TEXELS = {
    "white": (255, 255, 255, 255),
    "black": (0, 0, 0, 255),
    "grey": (128, 128, 128, 255),
    "normal": (128, 128, 255, 255),
}


@dataclass(frozen=True)
class Cutout:
    """A material whose opacity affects an image's mipmaps, and the material's bindings of that image."""

    material: ResolvedMaterial
    bindings: tuple[TextureBinding, ...]


@dataclass(frozen=True)
class TextureJob:
    """One texture to encode. It can be pickled and sent to a worker."""

    file: str
    """Its path in the output folder."""
    digest: str
    kind: TextureKind
    layers: tuple[Layer, ...]
    use: TextureUse
    is_unfiltered: bool
    cutout: Cutout | None
    options: TextureOptions


def layer_name(layer: Layer) -> str:
    if isinstance(layer, Path | EncodedImage):
        return layer.name
    return "image"


def _layers_of(binding: TextureBinding, kind: TextureKind) -> tuple[Layer, ...]:
    return (binding.image,) if kind == "2d" else binding.layers


def _is_rebuilt_normal(binding: TextureBinding) -> bool:
    """Tell whether a texture is a normal map that only horsemat's shader code reads, which rebuilds Z from X and Y."""
    return binding.parameter.is_normal and not binding.parameter.is_texture and not binding.invert


def _has_opacity(material: ResolvedMaterial) -> bool:
    return material.blend_mode not in ("opaque", "premultiplied")


def _channels_read(binding: TextureBinding, material: ResolvedMaterial) -> Iterable[int]:
    parameter = binding.parameter
    if parameter.is_texture:  # the shader's author may sample any channel
        return range(4)
    if parameter.is_normal:
        return range(3)
    if binding.channel is not None or parameter.type == "Float":
        return [binding.channel or 0]
    reads_alpha = not material.shader.is_built_in or (
        binding.name == "albedo" and material.blend_mode != "opaque"
    )
    return range(min(float_count(parameter), 4 if reads_alpha else 3))


def _use_of(bindings: tuple[TextureBinding, ...], material: ResolvedMaterial) -> TextureUse:
    """Merge the uses of one image. The channels are rounded up to 1, 3 or 4, so that more materials share a file."""
    read = {channel for each in bindings for channel in _channels_read(each, material)}
    srgb = bindings[0].srgb
    count = 4 if 3 in read else 1 if read == {0} and not srgb else 3
    is_cutout = (
        count == 4 and srgb and _has_opacity(material) and all(each.channel is None for each in bindings)
    )
    return TextureUse(frozenset(range(count)), srgb, _is_rebuilt_normal(bindings[0]) and not srgb, is_cutout)


def _cutout_of(bindings: tuple[TextureBinding, ...], material: ResolvedMaterial) -> Cutout | None:
    is_mapped = any(isinstance(material.given.get(name), TextureBinding) for name in _OPACITY_SOURCES)
    is_affected = any(each.parameter.type == "Color" or each.name == "opacity" for each in bindings)
    if material.shader.is_built_in and _has_opacity(material) and is_mapped and is_affected:
        return Cutout(material, bindings)
    return None


def _placeholder_name(parameter: Parameter) -> str:
    """Name the placeholder texture for a sampler that the material leaves unset, as render/queue.c chooses it."""
    if parameter.is_normal:
        return "normal"
    if parameter.is_texture:
        return str(parameter.default)
    if parameter.is_occlusion:
        return "white"
    return "grey" if np.ravel(parameter.default)[0] else "black"


class TexturePlanner:
    """Turns materials' texture bindings into jobs, each named by a hash of its inputs."""

    def __init__(self, options: TextureOptions, digests: DigestCache) -> None:
        self._options = options
        self._digests = digests

    def _layer_digest(self, layer: Layer) -> str:
        if isinstance(layer, Image):
            return image_hash(layer)
        digest = self._digests.get(str(layer))
        if digest is None:
            raise InputError(f"cannot read the texture {display_path(layer)}")
        return digest

    def _cutout_inputs(self, cutout: Cutout) -> list[object]:
        inputs: list[object] = [cutout.material.blend_mode]
        inputs += [(each.name, each.options()) for each in cutout.bindings]
        for value in map(cutout.material.given.get, _OPACITY_SOURCES):
            if isinstance(value, TextureBinding):
                inputs.append((self._layer_digest(value.image), value.options()))
            else:
                inputs.append(value)
        return inputs

    def _job(
        self,
        stem: str,
        kind: TextureKind,
        layers: tuple[Layer, ...],
        use: TextureUse,
        is_unfiltered: bool = False,
        cutout: Cutout | None = None,
    ) -> TextureJob:
        inputs = (
            [self._layer_digest(each) for each in layers],
            (kind, len(use.channels), use.srgb, use.is_normal, use.is_cutout, is_unfiltered),
            self._cutout_inputs(cutout) if cutout else None,
            (self._options.compression, self._options.max_size),
        )
        digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
        file = f"textures/{safe_filename(stem, 'image')}-{digest[:12]}.{self._options.container}"
        return TextureJob(file, digest, kind, layers, use, is_unfiltered, cutout, self._options)

    def _placeholder_job(self, parameter: Parameter, kind: TextureKind) -> TextureJob:
        name = _placeholder_name(parameter)
        texel = Image(np.array([[_PLACEHOLDER_TEXELS[name]]], np.uint8))
        layers = (texel,) * (CUBE_FACES if kind == "cube" else 1)
        return self._job(name, kind, layers, TextureUse(frozenset(range(4))))

    def jobs_for(self, material: ResolvedMaterial, samplers: list[dict[str, Any]]) -> dict[str, TextureJob]:
        """Return the texture job for each sampler's parameter.

        Parameters that read an image in the same way share one.
        """
        jobs = {}
        groups: dict[tuple[TextureKind, tuple[Layer, ...], bool, bool], list[TextureBinding]] = {}
        for sampler in samplers:
            name, kind = sampler["parameter"], _KINDS[sampler["type"]]
            binding = material.given.get(name)
            if isinstance(binding, TextureBinding):
                key = kind, _layers_of(binding, kind), binding.srgb, _is_rebuilt_normal(binding)
                groups.setdefault(key, []).append(binding)
            else:
                jobs[name] = self._placeholder_job(material.shader.parameters[name], kind)
        for (kind, layers, *_), group in groups.items():
            bindings = tuple(group)
            is_unfiltered = any(each.sampling.filter == "nearest" for each in bindings)
            use, cutout = _use_of(bindings, material), _cutout_of(bindings, material)
            job = self._job(Path(layer_name(layers[0])).stem, kind, layers, use, is_unfiltered, cutout)
            jobs |= {each.name: job for each in bindings}
        return jobs
