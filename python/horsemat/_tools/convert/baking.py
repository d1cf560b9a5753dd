"""Baking a material's custom shader into textures, between reading the material and writing it."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from horsemat._base.diagnostic import errors_in
from horsemat._base.digests import digest_of
from horsemat._base.errors import Error, InputError, UsageError, input_error
from horsemat._base.files import StrPath, absolute
from horsemat._base.parallel import ParallelMap, default_time_limit
from horsemat._base.workers.context import WorkerLost
from horsemat._formats.options import ConvertOptions
from horsemat._model.material import Material
from horsemat._model.mesh import Mesh, mesh_fields
from horsemat._sources.imported import ImportedEntry
from horsemat._tools.common import check_time_limit

if TYPE_CHECKING:
    from horsemat._formats.surface import Surface
    from horsemat._tools.bake.baker import Baked
    from horsemat._tools.bake.options import BakeOptions


def needs_baking(options: ConvertOptions, surface: Surface) -> bool:
    """Tell whether a material has a custom shader that the user asked to bake, or that the format cannot hold."""
    if surface.shader.is_built_in:
        return False
    if options.to == "materialx" and not options.bakes_always:
        from horsemat._formats.materialx.write_graph import graph_of

        return graph_of(surface) is None
    return options.bakes_always or options.to != "horsemat"


def _bake_or_fail(options: BakeOptions, material: Material) -> Baked | Error:
    from horsemat._tools.bake.baker import bake_material

    try:
        return bake_material(material, options)
    except Error as error:
        return error


@dataclass(frozen=True)
class BakeStep:
    """The baking settings that are not in ConvertOptions. They are sent to every worker."""

    mesh: Mesh | str | None = None
    """A Mesh, a shape's name, or an absolute path."""
    mesh_digest: str = ""
    time_limit: float | None = None

    @classmethod
    def from_arguments(cls, mesh: Mesh | StrPath | None, time_limit: float | None) -> BakeStep:
        """Check the arguments up front, so that a bad mesh gives one error instead of one for each material."""
        check_time_limit(time_limit)
        if mesh is None:
            return cls(time_limit=time_limit)
        from horsemat._render.options import is_mesh_file
        from horsemat._tools.bake.options import BakeOptions

        try:
            loaded = BakeOptions(mesh=mesh).load_mesh()
        except InputError as error:
            raise UsageError(str(error)) from None
        assert loaded
        parts = {
            name: each if isinstance(each, int) else digest_of(each.tobytes())
            for name, each in sorted(mesh_fields(loaded).items())
        }
        portable = absolute(mesh) if not isinstance(mesh, Mesh) and is_mesh_file(mesh) else loaded
        return cls(portable, digest_of(repr(parts).encode()), time_limit)

    def _bake_on_worker(self, material: Material, options: ConvertOptions) -> Baked | Error:
        """Bake in a separate process, which can be stopped if the shader loops forever."""
        from horsemat._tools.bake.options import BakeOptions, default_size

        size = options.bake or default_size(material)
        size = min(size, options.max_size or size)
        parallel = ParallelMap(None, 1, None, time_limit=self.time_limit or default_time_limit(size * size))
        bake = functools.partial(_bake_or_fail, BakeOptions(size, self.mesh))
        (result,) = parallel(bake, [material], lambda _, cause: WorkerLost(cause), "workers")
        return result

    def apply(self, options: ConvertOptions, entry: ImportedEntry) -> Surface:
        """Return an entry's surface with its shader baked. A shader with no Surface block is left unbaked."""
        from horsemat._formats.native.read import pending_material
        from horsemat._render.surface_sampler import shader_traits
        from horsemat._tools.bake.options import BakeOptions

        context, shader = entry.context, entry.surface.shader.name
        if entry.errors:  # a missing texture would be baked in as magenta
            raise context.error(
                f"the shader {shader} cannot be baked until its errors are fixed", code="bake-failed"
            )
        material = entry.load()
        if cause := shader_traits(material).error:
            if options.to == "horsemat":  # the other formats' writers report that they drop the shader
                context.note("bake-incomplete", f"the shader {shader} is kept, and not baked: {cause}")
            return entry.surface

        baked = self._bake_on_worker(material, options)
        if isinstance(baked, WorkerLost):
            raise baked
        if isinstance(baked, Error):
            if located := [each for each in errors_in(baked.diagnostics) if each.file]:
                raise input_error(located)
            raise context.error(str(baked), code="bake-failed")

        surface = pending_material(baked.material, context).build()
        maps = [name for name, value in surface.values.items() if value.samples]
        result = (
            f"maps of {baked.size[0]} px for {', '.join(maps)}" if maps else "no maps, since nothing varies"
        )
        context.note("baked", f"the shader {shader} is baked into {surface.kind}, with {result}")
        for each in baked.diagnostics:
            context.note(each.code, each.message, each.hint)  # type: ignore[arg-type]
            context.diagnostics[-1] = replace(context.diagnostics[-1], severity=each.severity)
        mesh = BakeOptions(mesh=self.mesh).load_mesh()
        return replace(surface, name=entry.surface.name, baked_on=mesh)
