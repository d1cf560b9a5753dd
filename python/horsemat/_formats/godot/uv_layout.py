"""Fitting a surface's maps to Godot's sampling: one scale and offset for each UV set, one filter and one wrap."""

from __future__ import annotations

from horsemat._formats.bake import baked_over, baked_sampling
from horsemat._formats.notes import Note
from horsemat._formats.value import Sample, Value
from horsemat._model.binding import Sampling

from .properties import FILTERS
from .syntax import Variant, Vector3


class UVLayout:
    """The sampling that a material's maps share. Each UV set takes the transform of its least tiled map."""

    def __init__(self, values: dict[str, Value], note: Note) -> None:
        self._values = values
        self._note = note
        self._anchors: dict[int, Sample] = {}
        for uv_set in (0, 1):
            samples = [each for each in Value(*values.values()).samples if each.sampling.uv_set == uv_set]
            if samples:
                sampling = baked_sampling(samples)
                self._anchors[uv_set] = next(each for each in samples if each.sampling == sampling)

    def sampling(self, uv_set: int = 0) -> Sampling:
        return self._anchors[uv_set].sampling if uv_set in self._anchors else Sampling(uv_set)

    def fit(self, value: Value) -> Value:
        """Return a value in a form that is baked with the shared transform, if its own transform differs."""
        if all(each.sampling.overlays(self.sampling(each.sampling.uv_set)) for each in value.samples):
            return value
        anchor = self._anchors[value.samples[0].sampling.uv_set]
        return Value(*(baked_over(anchor, each) for each in value.channels))

    def _report_unsupported(self, shared: Sampling) -> None:
        wrap = "clamp" if set(shared.wrap) == {"clamp"} else "repeat"
        rotated, wrapped, filtered = [], [], []
        for name, value in self._values.items():
            samplings = [each.sampling for each in value.samples]
            if any(each.transform.rotation for each in samplings):
                rotated.append(name)
            if any(set(each.wrap) != {wrap} for each in samplings):
                wrapped.append(name)
            if any(each.filter != ("linear" if name == "height" else shared.filter) for each in samplings):
                filtered.append(name)
        for names, message in (
            (rotated, "Godot cannot rotate a texture, so the rotation of {} is left out"),
            (wrapped, f"Godot wraps all maps alike, and cannot mirror them, so {{}} will {wrap}"),
            (filtered, "Godot filters all maps alike, so the filter of {} is left out"),
        ):
            if names:
                self._note("dropped-feature", message.format(", ".join(names)))

    def properties(self) -> dict[str, Variant]:
        """Return the material's properties for sampling, and report what they cannot hold."""
        if not self._anchors:
            return {}
        shared = self.sampling(min(self._anchors))
        self._report_unsupported(shared)
        mipmapped = FILTERS.index((shared.filter, 4 if shared.anisotropy > 1 else 1), 2)
        written: dict[str, Variant] = {
            "texture_filter": mipmapped,
            "texture_repeat": set(shared.wrap) != {"clamp"},
        }
        for uv_set, anchor in self._anchors.items():
            (width, height), (x, y) = anchor.sampling.transform.scale, anchor.sampling.transform.offset
            written[f"uv{uv_set + 1}_scale"] = Vector3(width, height, 1)
            written[f"uv{uv_set + 1}_offset"] = Vector3(x, y, 0)
        return written
