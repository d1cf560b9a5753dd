"""Baking one material, and reporting what its maps cannot represent."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import Any, NamedTuple

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._formats.materialx.stored_graph import METADATA_KEY
from horsemat._model.document import parameter_entry
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import Material, document_of, material_from_document, resolve_material
from horsemat._model.mesh import Mesh, mesh_fields
from horsemat._model.resolved import ResolvedMaterial
from horsemat._model.shader import built_in_shader
from horsemat._render.renderer import default_renderer
from horsemat._render.surface_sampler import SurfaceSampler, Survey, default_fields, shader_traits
from horsemat._report.catalog import diagnostic
from horsemat._report.codes import Code

from .options import BakeOptions
from .parameters import FOLDED_FIELDS, ParameterBaker
from .probes import Probe
from .uv_area import fraction_without_uv_area

_UV_TOLERANCE = 1e-3
_NEGLIGIBLE_FRACTION = 1e-4  # of a mesh's area
_MAX_SURVEY_SAMPLES = 2048 * 2048  # above this, one sample per texel is enough to find what varies


class Baked(NamedTuple):
    material: Material
    size: tuple[int, int]
    diagnostics: list[Diagnostic]
    """The warnings and notes of the bake. Their `file` is empty."""


def _states(source: ResolvedMaterial, shader: str) -> dict[str, Any]:
    """Return the material's own render states, plus those of its shader that differ from the built-in `shader`'s."""
    states = dict(source.given_states)
    if source.blend_mode != "opaque":
        states["blend_mode"] = source.blend_mode  # set first, since other states' defaults depend on it
    usual = resolve_material(Material(shader, states=states)).states
    return states | {key: value for key, value in source.states.items() if value != usual[key]}


def _metadata(material: Material) -> Any:
    """Copy a material's metadata without its MaterialX graph, which describes the shader that baking replaces."""
    metadata = document_of(material).get("metadata")
    if isinstance(metadata, dict) and METADATA_KEY in metadata:
        metadata = {key: value for key, value in metadata.items() if key != METADATA_KEY} or None
    return copy.deepcopy(metadata)


def _percent(part: float, whole: float = 1) -> str:
    return f"{100 * part / whole:.3g}%"


class _Baker:
    def __init__(self, material: Material, options: BakeOptions) -> None:
        self._material = material
        self._source = resolve_material(material)
        self._traits = shader_traits(material)
        self._diagnostics: list[Diagnostic] = []
        if self._traits.error:
            raise self._failure(self._traits.error)
        size, mesh = options.size_for(material), options.load_mesh()
        renderer = default_renderer(options.backend, options.device)
        self._sampler = SurfaceSampler(
            renderer, material, size, mesh, options.samples_for(size), options.time
        )

    def _note(self, code: Code, message: str, hint: str | None = None) -> None:
        self._diagnostics.append(diagnostic(code, "", message, hint))

    def _failure(self, cause: str) -> InputError:
        message = f"the shader {self._source.shader.name} cannot be baked: {cause}"
        return InputError(message, [diagnostic("bake-failed", "", message)])

    def _note_change(self, fields: list[str], rest: str, hint: str | None = None) -> None:
        names = list(dict.fromkeys(FOLDED_FIELDS.get(each, each) for each in fields))
        if names:
            verb = "changes" if len(names) == 1 else "change"
            self._note("bake-incomplete", f"{', '.join(names)} {verb} with {rest}", hint)

    def _report_dependence(self, probe: Probe) -> None:
        if blocks := self._traits.dropped:
            self._note("bake-incomplete", f"maps cannot hold these blocks of the shader: {', '.join(blocks)}")
        self._note_change(probe.view_dependent(), "the view, so the bake shows it from straight above")
        self._note_change(probe.light_dependent(), "the lights, so the bake has a white one straight above")
        self._note_change(
            probe.time_dependent(), f"the time, so the bake shows it at {self._sampler.time:g} s"
        )

    def _sampling_of_square(self, probe: Probe) -> dict[str, Any]:
        """Choose the wrap modes for a bake of the unit UV square, and report a pattern that needs a mesh."""
        solid = probe.geometry_dependent()
        self._note_change(
            solid,
            "the position or the normal, so the bake fits only a plane",
            "bake it on the mesh that will use it, with --bake-mesh or mesh=",
        )
        wraps = [probe.wrap_along(axis) for axis in (0, 1)]
        if "mirror" in wraps and not solid:
            self._note(
                "approximated", "the pattern does not repeat, so its maps are mirrored outside UVs 0 to 1"
            )
        if wraps[0] != wraps[1]:
            return {"wrap": wraps}
        return {} if wraps[0] == "repeat" else {"wrap": wraps[0]}

    def _fit_to_mesh(self) -> dict[str, Any]:
        """Make the maps cover the mesh's whole UV range. Return the texture options that map the UVs into them."""
        bounds = replace(self._sampler, size=(1, 1), samples=1).survey(default_fields())
        ranges = list(zip(bounds.uv_min, bounds.uv_max, strict=True))
        if any(most - least < 1e-6 for least, most in ranges):
            raise self._failure("the mesh has no UVs")
        fits = [least > -_UV_TOLERANCE and most < 1 + _UV_TOLERANCE for least, most in ranges]
        if all(fits):
            return {"wrap": "clamp"}
        spans = [(0, 1) if fit else span for fit, span in zip(fits, ranges, strict=True)]
        origin, extent = tuple(least for least, _ in spans), tuple(most - least for least, most in spans)
        self._sampler = replace(self._sampler, uv_origin=origin, uv_extent=extent)
        u, v = (f"{least:.4g} to {most:.4g}" for least, most in ranges)
        message = (
            f"the mesh's UVs lie outside 0 to 1, with u from {u} and v from {v}; "
            "the maps span that, and have a texture transform to match"
        )
        # It is only a note, since the baked material is right as it is.
        self._diagnostics.append(replace(diagnostic("bake-uv-layout", "", message), severity="info"))
        offset = [-least / length or 0.0 for least, length in zip(origin, extent, strict=True)]
        return {"wrap": "clamp", "transform": {"offset": offset, "scale": [1 / length for length in extent]}}

    def _report_mesh(self, mesh: Mesh, survey: Survey) -> None:
        if survey.overlapped > _NEGLIGIBLE_FRACTION * survey.covered:
            self._note(
                "bake-uv-layout",
                f"the mesh's UVs overlap in {_percent(survey.overlapped, survey.covered)} of their area, "
                "where the maps show only the last triangle",
                "give each triangle a place of its own",
            )
        if (fraction := fraction_without_uv_area(mesh)) > _NEGLIGIBLE_FRACTION:
            message = (
                f"{_percent(fraction)} of the mesh's surface has no area in its UVs, and so gets no texels"
            )
            self._note("bake-uv-layout", message, "unwrap those triangles too")
        colors = mesh_fields(mesh).get("colors")
        if colors is not None and (colors != 1).any():
            message = "the mesh has vertex colours, which will multiply the baked albedo and opacity"
            self._note("bake-incomplete", message, "draw the baked material on the mesh without them")

    def _survey(self, probe: Probe) -> Survey:
        """Find the fields that vary, by sampling every texel, since a probe can miss a small feature."""
        sampler = self._sampler
        if sampler.size[0] * sampler.size[1] * sampler.samples**2 > _MAX_SURVEY_SAMPLES:
            sampler = replace(sampler, samples=1)
        survey = sampler.survey(probe.reference())
        if not survey.covered:
            raise self._failure("the mesh's UVs cover no texel")
        if survey.not_finite:
            fraction = _percent(survey.not_finite, survey.covered)
            self._note(
                "bake-incomplete",
                f"the shader gives NaN or infinity on {fraction} of the surface, which is baked as 0",
            )
        if survey.discarded and self._source.blend_mode == "premultiplied":
            message = (
                "what the shader discards gets an opacity of 0, which premultiplied blending still shows"
            )
            self._note("bake-incomplete", message)
        if sampler.mesh:
            self._report_mesh(sampler.mesh, survey)
        return survey

    def run(self) -> Baked:
        sampling = self._fit_to_mesh() if self._sampler.mesh else None
        probe = Probe(self._sampler)
        self._report_dependence(probe)
        sampling = sampling or self._sampling_of_square(probe)
        survey = self._survey(probe)

        shader = "Unlit" if self._traits.unlit else "PBR"
        states = _states(self._source, shader)
        reference = probe.reference()
        varying = set(survey.differing)
        if survey.discarded and self._source.blend_mode == "opaque":
            states["blend_mode"] = "mask"
            reference["alpha_cutoff"] = (0.5,)
            varying.discard("alpha_cutoff")
        baker = ParameterBaker(self._sampler, shader, reference, sampling)
        values = baker.bake(varying, states.get("blend_mode", "opaque"), has_cutouts=survey.discarded > 0)
        for name in baker.averaged:
            self._note("bake-incomplete", f"{name} varies, but takes no map, so it becomes its mean")
        return Baked(self._make_material(shader, values, states), self._sampler.size, self._diagnostics)

    def _make_material(self, shader: str, values: dict[str, Any], states: dict[str, Any]) -> Material:
        declared = built_in_shader(shader).parameters
        members = {
            "name": self._material.name if self._material.path else document_of(self._material).get("name"),
            "shader": shader,
            "parameters": {name: parameter_entry(declared[name], value) for name, value in values.items()},
            "states": states or None,
            "metadata": _metadata(self._material),
        }
        document = {key: value for key, value in members.items() if value is not None}
        return material_from_document(document, LoadOptions())


def bake_material(material: Material, options: BakeOptions) -> Baked:
    """Bake a material in this process. Raise InputError if its shader or the mesh cannot be baked."""
    return _Baker(material, options).run()
