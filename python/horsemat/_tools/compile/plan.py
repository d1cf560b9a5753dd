"""Choosing the shader variants to compile, and the names of their files."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import InputError, UsageError
from horsemat._base.files import StrPath, as_list, as_path, files_under, is_folder, suffix_of
from horsemat._formats.registry import MATERIAL_READERS
from horsemat._model.load_options import LoadOptions
from horsemat._model.shader import Shader, info_of, load_shader
from horsemat._model.shader_info import SHADER_SUFFIX
from horsemat._report.catalog import diagnostic
from horsemat._sources.arguments import Sources, as_sources
from horsemat._sources.confine import boundary_around, confine_to
from horsemat._sources.discovery import PathSource, Source
from horsemat._sources.listing import list_materials
from horsemat._tools.common import without_duplicate_keys
from horsemat._tools.source_files import SourceFiles
from horsemat._tools.variants import ShaderUsage, Variant, find_shader_usage


@dataclass(frozen=True)
class CompileUnit:
    """One variant of one shader. `shader_name` and `name` are paths in the output folder, without a suffix."""

    shader: Shader
    source: str
    shader_name: str
    name: str
    variant: Variant
    materials: list[str]

    @functools.cached_property
    def expanded(self) -> list[bytes]:
        """The preprocessed GLSL of each stage. Raises InputError if the shader has no such variant."""
        return list(self.shader.compile("source", **self.variant._asdict()).values())


@dataclass
class CompilePlan:
    units: list[CompileUnit] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)
    file_count: int = 0
    sources: SourceFiles = field(default_factory=SourceFiles)


def _shader_files(sources: list[StrPath], diagnostics: list[Diagnostic]) -> Iterator[tuple[Path, Path]]:
    """Yield each shader file, with its folder relative to the source that it was found in."""
    for source in map(as_path, sources):
        if not is_folder(source):
            yield source, Path()
            continue
        found = files_under(source, [SHADER_SUFFIX])
        if not found:
            diagnostics.append(
                diagnostic("missing-source", source, f"this folder has no {SHADER_SUFFIX} file")
            )
        yield from ((path, path.parent.relative_to(source)) for path in found)


def variant_name(name: str, shader: Shader, variant: Variant) -> str:
    """Return `name` for the default variant, and add a hash for any other. Keywords would make the name too long."""
    if not variant.keywords and variant.blend_mode in (None, info_of(shader).states["blend_mode"]):
        return name
    return f"{name}-{hashlib.sha256(repr((sorted(variant.keywords), variant.blend_mode)).encode()).hexdigest()[:8]}"


def _used_variants(
    materials: list[Source], plan: CompilePlan, diagnostics: list[Diagnostic]
) -> dict[str, ShaderUsage]:
    """Load the materials, add their files to the plan's inputs, and return how they use each shader."""
    try:
        listing = list_materials(materials)
    except InputError as error:
        diagnostics += error.diagnostics
        return {}
    diagnostics += errors_in(listing.diagnostics)
    plan.sources.entries = listing.entries
    plan.sources.documents += (each.file for each in listing.entries)
    plan.sources.folders += {Path(each.root) for each in listing.entries}
    used = find_shader_usage(without_duplicate_keys(listing.entries, diagnostics), diagnostics)
    plan.inputs += (Path(file) for usage in used.values() for file in usage.documents if Path(file).is_file())
    return used


def _units_of(
    shader: Shader, source: str, name: str, usage: ShaderUsage | None, default: Variant
) -> list[CompileUnit]:
    """Return a unit for each variant that materials use, or one for `default` if no material uses the shader."""
    if usage is None:
        return [CompileUnit(shader, source, name, name, default, [])]
    return [
        CompileUnit(shader, source, name, variant_name(name, shader, variant), variant, keys)
        for variant, keys in usage.variants.items()
    ]


def plan_units(
    shaders: StrPath | Iterable[StrPath],
    variant: Variant,
    materials: Sources | None,
    options: LoadOptions,
    allow: StrPath | Iterable[StrPath],
    diagnostics: list[Diagnostic],
) -> CompilePlan:
    """Load the shaders and list the variants to compile. `variant` is for the shaders that no material uses."""
    plan = CompilePlan()
    sources = as_list(shaders)
    if not sources and materials is None:
        raise UsageError("give some shaders, or the materials whose shaders to compile")
    if materials is None and all(suffix_of(str(each)) in MATERIAL_READERS for each in sources):
        materials, sources = sources, []  # such as a MaterialX graph, whose shader is generated
    material_sources = [] if materials is None else as_sources(materials, options)
    paths = [options.at(each) for each in sources if is_folder(each) or suffix_of(str(each)) == SHADER_SUFFIX]
    paths += (each.options for each in material_sources if isinstance(each, PathSource))
    boundary = boundary_around(paths, allow)
    used = (
        _used_variants(confine_to(material_sources, boundary), plan, diagnostics) if material_sources else {}
    )
    references_by_name: dict[str, str] = {}
    for path, folder in _shader_files(sources or list(used), diagnostics):
        plan.file_count += 1
        try:
            shader = load_shader(replace(options, path=path, boundary=boundary if sources else None))
        except InputError as error:
            diagnostics += error.diagnostics
            continue
        plan.sources.files += shader.files
        name = (folder / shader.name).as_posix()
        reference = info_of(shader).reference
        if name not in references_by_name:
            references_by_name[name] = reference
            plan.inputs += shader.files
            plan.units += _units_of(shader, str(path), name, used.get(reference), variant)
        elif references_by_name[name] != reference:
            message = (
                f"its outputs, {name}.*, would have the same names as those of {references_by_name[name]}"
            )
            diagnostics.append(diagnostic("duplicate-path", path, message))
    plan.sources.files += plan.inputs
    plan.sources.broken += (each.file for each in errors_in(diagnostics))
    plan.sources.folders += options.include_paths
    plan.sources.boundaries.append(boundary)
    return plan
