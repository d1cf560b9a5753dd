"""The stages of cooking: first the shaders, then the textures and uniform blocks, and last the manifest."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from horsemat import _native
from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.location import Location
from horsemat._base.parallel import ParallelMap
from horsemat._formats.gpu_containers import TextureKind
from horsemat._model.shader import Shader
from horsemat._render.frame_resources import uniform_blocks_c_header
from horsemat._report.catalog import diagnostic_at
from horsemat._report.report import MaterialOutputs
from horsemat._tools.common import collect_errors
from horsemat._tools.compile.plan import CompileUnit
from horsemat._tools.compile.steps import file_step, reflection_step, target_step
from horsemat._tools.compile.store import Step, StepStore

from . import manifest
from .lighting import Lighting
from .manifest import Json
from .plan import PlannedMaterial
from .schema import manifest_schema
from .texture_files import TextureResult, lost_texture, make_texture
from .texture_plan import TextureJob, TexturePlanner

_HEADER_SIZE = 148


def _precompute(step: Step) -> Step:
    """Run a step's `make` now, and return a step that holds the result.

    A step that fails is returned unchanged, so that the error is raised again where it can be reported.
    """
    try:
        files = step.make()
    except InputError:
        return step
    return replace(step, make=lambda: files)


class Cooker:
    """Writes the files of one run, and collects their descriptions for the manifest."""

    def __init__(self, store: StepStore, parallel: ParallelMap, diagnostics: list[Diagnostic]) -> None:
        self._store = store
        self._parallel = parallel
        self._diagnostics = diagnostics
        self._reflections: dict[str, Json] = {}
        self._variants: dict[str, Json] = {}
        self._textures: dict[str, Json] = {}
        self._materials: dict[str, Json] = {}
        self.outputs: list[MaterialOutputs] = []

    def _write(self, file: str, contents: bytes, source: str) -> str:
        self._store.run(file_step(file, lambda: contents), source)
        return file

    # ---- Shaders

    def cook_variants(
        self, units: Iterable[CompileUnit], targets: list[str], glsl_version: int | None
    ) -> None:
        steps: dict[str, tuple[CompileUnit, dict[str, Step]]] = {}
        outdated: list[Step] = []
        for unit in {each.name: each for each in units}.values():
            with collect_errors("compile-failed", unit.source, self._diagnostics):
                by_target = {target: target_step(unit, target, glsl_version) for target in targets}
                outdated += [step for step in by_target.values() if not self._store.keep_if_up_to_date(step)]
                steps[unit.name] = unit, by_target
        on_threads = ParallelMap(None, self._parallel.jobs, None)  # the compiler releases the GIL
        made = {
            each.name: each for each in on_threads(_precompute, outdated, lambda step, _: step, "threads")
        }
        for unit, by_target in steps.values():
            with collect_errors("compile-failed", unit.source, self._diagnostics):
                for step in by_target.values():
                    self._store.run(made.get(step.name, step), unit.source)
                self._store.run(reflection_step(unit), unit.source)
                self._store.run(target_step(unit, "c-header", None), unit.source)
                reflection = self._reflections[unit.name] = unit.shader.reflection(**unit.variant._asdict())
                files = {target: self._store.record(step.name).files for target, step in by_target.items()}
                self._variants[unit.name] = manifest.describe_variant(unit, reflection, files)

    # ---- Textures

    def _add_texture(self, file: str, kind: TextureKind) -> None:
        path = self._store.folder / file
        try:
            with path.open("rb") as stream:
                self._textures[file] = manifest.describe_texture(stream.read(_HEADER_SIZE), kind)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None

    def _cook_textures(self, jobs: dict[str, TextureJob], users: dict[str, list[Location]]) -> None:
        """Encode the textures that are out of date. A texture's problems are reported at every place that uses it."""
        encoder = _native.call_for_bytes("compiler_version")

        def step_for(job: TextureJob, make: Callable[[], dict[str, bytes]] = dict) -> Step:
            return Step(job.file, lambda: [job.digest.encode()], lambda: [encoder], make)

        def store_result(job: TextureJob, result: TextureResult) -> None:
            for code, message in result.notes:
                self._diagnostics += (diagnostic_at(code, each, message) for each in users[job.file])
            if (contents := result.contents) is not None:
                self._store.run(step_for(job, lambda: {job.file: contents}), users[job.file][0].file)
                self._add_texture(job.file, job.kind)

        outdated = []
        for job in jobs.values():
            if self._store.keep_if_up_to_date(step_for(job)):
                self._add_texture(job.file, job.kind)
            else:
                outdated.append(job)
        is_parallel = min(len(outdated), self._parallel.jobs) > 1
        results = self._parallel(make_texture, outdated, lost_texture, "workers" if is_parallel else "here")
        for result, job in zip(results, outdated, strict=True):
            with collect_errors("write-failed", users[job.file][0].file, self._diagnostics):
                store_result(job, result)

    # ---- Materials

    def _add_material(self, material: PlannedMaterial, textures: dict[str, str]) -> None:
        block = None
        if material.block:
            block = self._write(f"materials/{material.key}.bin", material.block, material.file)
        reflection, code = self._reflections[material.unit.name], self._variants[material.unit.name]["code"]
        self._materials[material.key] = manifest.describe_material(material, reflection, block, textures)
        files = [block, *(file for stages in code.values() for file in stages.values()), *textures.values()]
        paths = tuple(self._store.folder / each for each in dict.fromkeys(files) if each)
        self.outputs.append(MaterialOutputs(material.key, material.file, paths))

    def cook_materials(self, materials: list[PlannedMaterial], planner: TexturePlanner) -> None:
        """Cook the materials whose variants compiled. A material is left out if one of its textures fails."""
        jobs: dict[str, TextureJob] = {}
        users: dict[str, list[Location]] = {}
        planned: list[tuple[PlannedMaterial, dict[str, str]]] = []
        for material in materials:
            if material.unit.name not in self._variants:
                continue
            with collect_errors("unreadable-image", material.file, self._diagnostics):
                samplers = manifest.material_samplers(self._reflections[material.unit.name])
                material_jobs = planner.jobs_for(material.resolved, samplers)
                for name, job in material_jobs.items():
                    jobs.setdefault(job.file, job)
                    users.setdefault(job.file, []).append(material.resolved.locate("parameters", name))
                planned.append((material, {name: job.file for name, job in material_jobs.items()}))
        self._cook_textures(jobs, users)
        for material, textures in planned:
            if all(file in self._textures for file in textures.values()):
                with collect_errors("write-failed", material.file, self._diagnostics):
                    self._add_material(material, textures)

    # ---- Lighting and the manifest

    def _cook_frame(self, lighting: Lighting, container: str) -> Json:
        source = str(self._store.folder)
        self._write(manifest.BLOCKS_HEADER, uniform_blocks_c_header().encode(), source)
        files = {
            "hm_environment": self._write(f"lighting/environment.{container}", lighting.environment, source),
            "hm_brdf_table": self._write(f"lighting/brdf_table.{container}", lighting.brdf_table, source),
        }
        for file in files.values():
            self._add_texture(file, "2d")
        return manifest.describe_frame(Shader("PBR").reflection(), files)

    def write_manifest(self, lighting: Lighting, targets: list[str], container: str) -> None:
        """Write the lighting, and then the manifest. Call it last, so that the manifest names only existing files."""
        frame = self._cook_frame(lighting, container)
        materials = self._materials.values()
        variants = {each["variant"] for each in materials}
        textures = {binding["texture"] for each in (frame, *materials) for binding in each["textures"]}
        document = {
            "$schema": manifest.SCHEMA_FILE,
            "version": manifest.VERSION,
            "targets": targets,
            "frame": frame,
            "lighting": {
                "environment_intensity": lighting.intensity,
                "lights": [manifest.describe_light(each) for each in lighting.lights],
            },
            "materials": self._materials,
            "variants": {name: self._variants[name] for name in sorted(variants)},
            "textures": {file: self._textures[file] for file in sorted(textures)},
        }
        source = str(self._store.folder)
        self._write(manifest.SCHEMA_FILE, manifest.json_bytes(manifest_schema()), source)
        self._write(manifest.MANIFEST_FILE, manifest.json_bytes(document), source)
