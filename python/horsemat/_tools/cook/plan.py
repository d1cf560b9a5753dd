"""Loading the materials to cook, and finding the shader variant of each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import InputError
from horsemat._formats.filenames import UniqueNames, safe_filename
from horsemat._formats.notes import LOSS_CODES
from horsemat._model.load_options import LoadOptions
from horsemat._model.resolved import ResolvedMaterial
from horsemat._model.shader import Shader, load_shader
from horsemat._sources.discovery import Source
from horsemat._sources.entries import Entry
from horsemat._sources.listing import list_materials
from horsemat._tools.common import collect_errors, without_duplicate_keys
from horsemat._tools.compile.plan import CompileUnit, variant_name
from horsemat._tools.source_files import SourceFiles, files_of
from horsemat._tools.variants import Variant


@dataclass(frozen=True)
class PlannedMaterial:
    key: str
    file: str
    resolved: ResolvedMaterial
    block: bytes
    unit: CompileUnit


@dataclass
class CookPlan:
    materials: list[PlannedMaterial] = field(default_factory=list)
    """The materials that loaded, sorted by key."""
    file_count: int = 0
    sources: SourceFiles = field(default_factory=SourceFiles)


class _UnitCache:
    """Loads each shader once, and names its variants. Different shaders with the same name are numbered."""

    def __init__(self) -> None:
        self._names = UniqueNames()
        self._shaders: dict[tuple[str, tuple[Path, ...]], tuple[Shader, str]] = {}
        self._units: dict[str, CompileUnit] = {}

    def _shader(self, reference: str, include_paths: tuple[Path, ...]) -> tuple[Shader, str]:
        key = reference, include_paths
        if key not in self._shaders:  # no boundary is needed: loading the material checked these files
            shader = load_shader(LoadOptions(include_paths=include_paths).at(Path(reference)))
            self._shaders[key] = shader, f"shaders/{self._names.claim(safe_filename(shader.name, 'shader'))}"
        return self._shaders[key]

    def unit_for(self, entry: Entry, material: ResolvedMaterial) -> CompileUnit:
        reference = material.shader.reference
        shader, shader_name = self._shader(reference, entry.include_paths if entry.has_own_shader else ())
        variant = Variant(material.enabled_keywords, material.blend_mode)
        name = variant_name(shader_name, shader, variant)
        source = reference if entry.has_own_shader else entry.file
        return self._units.setdefault(name, CompileUnit(shader, source, shader_name, name, variant, []))


def plan_materials(sources: Sequence[Source], output: Path, diagnostics: list[Diagnostic]) -> CookPlan:
    plan = CookPlan()
    try:
        listing = list_materials(sources, output)
    except InputError as error:
        diagnostics += error.diagnostics
        return plan
    diagnostics += (
        each for each in listing.diagnostics if each.severity == "error" or each.code in LOSS_CODES
    )
    plan.file_count = len({each.file for each in listing.entries})
    units = _UnitCache()
    valid = sorted((each for each in listing.entries if each.is_sound), key=lambda each: each.key)
    # Keys that differ only in case would share a file on Windows and macOS.
    for entry in without_duplicate_keys(valid, diagnostics, ignore_case=True):
        with collect_errors("unreadable-file", entry.file, diagnostics):
            material = entry.resolve()
            plan.sources.files += [entry.file, *files_of(material)]
            unit = units.unit_for(entry, material)
            plan.materials.append(
                PlannedMaterial(entry.key, entry.file, material, entry.handle().pack(), unit)
            )
    plan.sources.files += listing.referred
    plan.sources.broken += (each.file for each in errors_in(diagnostics))
    plan.sources.boundaries += {each.boundary for each in listing.entries if each.boundary}
    return plan
