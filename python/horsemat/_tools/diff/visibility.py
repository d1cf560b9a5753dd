"""Rendering a change, and measuring how visible it is."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from horsemat._base.color import to_linear
from horsemat._base.diagnostic import Diagnostic, with_display_paths
from horsemat._base.errors import InputError
from horsemat._base.parallel import ParallelMap
from horsemat._base.workers.context import WorkerLost, checkpoint
from horsemat._model.image import Image, encode_image
from horsemat._model.image_stats import Array, to_lab
from horsemat._render.options import RenderOptions
from horsemat._render.renderer import default_renderer
from horsemat._report.catalog import diagnostic
from horsemat._sources.entries import Entry

from .compare import Pair
from .result import Change

# The heat map's colour at each value of delta E.
_HEAT = {0: (16, 16, 20), 2: (50, 30, 110), 8: (190, 50, 100), 20: (250, 150, 30), 40: (255, 250, 200)}


def _lab(pixels: Array) -> Array:
    """Composite over a checkerboard, so that a change of opacity shows, and convert to CIELAB."""
    rows, columns = np.indices(pixels.shape[:2]) // 16
    alpha, behind = pixels[..., 3:] / 255, np.where((rows + columns) % 2, 0.4, 0.8)[..., None]
    return to_lab(to_linear(alpha * pixels[..., :3] / 255 + (1 - alpha) * behind))


def _compare_images(before: Image, after: Image) -> tuple[Array, Array]:
    """Return delta E at each pixel, and the larger of the two alphas."""
    old, new = np.asarray(before), np.asarray(after)
    return np.linalg.norm(_lab(old) - _lab(new), axis=2), np.maximum(old[..., 3], new[..., 3])


def _visibility(delta_e: Array, alpha: Array) -> float:
    """Return the RMS of delta E over the pixels that the material covers."""
    return float(np.sqrt(np.sum(delta_e**2) / max(np.count_nonzero(alpha), 1)))


def _heat_map(delta_e: Array, alpha: Array) -> Image:
    rgb = [np.interp(delta_e, list(_HEAT), channel) for channel in zip(*_HEAT.values(), strict=True)]
    return Image(np.dstack([*rgb, alpha]).astype(np.uint8))


def _lost_change(pair: Pair, cause: str) -> tuple[Change, list[Diagnostic]]:
    entry = pair.new or pair.old
    return pair.change, [diagnostic("worker-lost", entry.file if entry else pair.change.key, cause)]


@dataclass(frozen=True)
class ChangeRenderer:
    """Renders both versions of a material. It can be pickled and sent to a worker."""

    backend: str | None
    device: int | str | None
    options: RenderOptions

    def _draw(self, entry: Entry | None, step: str, problems: list[Diagnostic]) -> Image | None:
        if entry is None:
            return None
        try:
            checkpoint(step)
            return default_renderer(self.backend, self.device).render(entry.load(), **self.options)
        except WorkerLost as error:
            problems.append(diagnostic("worker-lost", entry.file, str(error)))
        except InputError as error:
            problems += error.diagnostics or [diagnostic("render-failed", entry.file, str(error))]
        return None

    def _measure(self, pair: Pair, difference: tuple[Array, Array]) -> float:
        """Measure visibility on the material alone, since the pixels of a background or a ground would dilute it."""
        if self.options.get("background") is not None or self.options.get("ground"):
            alone = replace(self, options={**self.options, "background": None, "ground": False})
            before, after = alone._draw(pair.old, "old", []), alone._draw(pair.new, "new", [])
            if before and after:
                difference = _compare_images(before, after)
        return _visibility(*difference)

    def __call__(self, pair: Pair) -> tuple[Change, list[Diagnostic]]:
        """Return the change with its images and visibility, and any errors from rendering the new version."""
        change = pair.change
        problems: list[Diagnostic] = []
        before, after = self._draw(pair.old, "old", []), self._draw(pair.new, "new", problems)
        if change.kind == "changed" and after and not before:
            change = replace(change, kind="mended")
        images = {"Before": before, "After": after}
        if before and after:
            difference = _compare_images(before, after)
            images["Difference"] = _heat_map(*difference)
            change = replace(change, visibility=self._measure(pair, difference))
        encoded = {label: encode_image(each, ".webp") for label, each in images.items() if each}
        return replace(change, images=encoded), problems


def draw_changes(
    pairs: list[Pair],
    renderer: ChangeRenderer,
    parallel: ParallelMap,
    errors: list[Diagnostic],
    *,
    has_time_limit: bool,
) -> list[Change]:
    """Render and measure each change. If the new version fails, mark it as broken and add to `errors`."""
    portable = [
        Pair(pair.change, pair.old and pair.old.portable(), pair.new and pair.new.portable())
        for pair in pairs
    ]
    # A custom shader may loop forever, and only a worker process can be stopped.
    has_own_shader = any(side.has_own_shader for pair in pairs for side in (pair.old, pair.new) if side)
    changes = []
    for change, problems in parallel(
        renderer, portable, _lost_change, "workers" if has_own_shader or has_time_limit else "threads"
    ):
        changes.append(replace(change, kind="broken") if problems else change)
        errors += with_display_paths(problems)
    return changes
