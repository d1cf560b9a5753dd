"""Converting a .mat file to a surface."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.surface import Surface

from . import read_built_in, read_custom, read_hdrp, read_urp, shaders
from .inputs import ShaderInputs
from .material_file import SavedMaterial, read_material, why_not_unity
from .shaders import Shader

_READERS: dict[Shader, Callable[[ShaderInputs, Shader], Surface]] = {
    shaders.STANDARD: read_built_in.read_standard,
    shaders.STANDARD_SPECULAR: read_built_in.read_standard,
    shaders.AUTODESK: read_built_in.read_standard,
    shaders.PARTICLES_SURFACE: read_built_in.read_particles,
    shaders.PARTICLES_UNLIT: read_built_in.read_particles,
    shaders.UNLIT_COLOR: read_built_in.read_unlit,
    shaders.UNLIT_TEXTURE: read_built_in.read_unlit,
    shaders.UNLIT_TRANSPARENT: read_built_in.read_unlit,
    shaders.UNLIT_CUTOUT: read_built_in.read_unlit,
    shaders.URP_LIT: read_urp.read_lit,
    shaders.URP_COMPLEX_LIT: read_urp.read_lit,
    shaders.URP_PARTICLES_LIT: read_urp.read_lit,
    shaders.URP_UNLIT: read_urp.read_unlit,
    shaders.URP_PARTICLES_UNLIT: read_urp.read_unlit,
    shaders.HDRP_LIT: read_hdrp.read_lit,
    shaders.HDRP_UNLIT: read_hdrp.read_unlit,
}
_BY_REFERENCE = {(each.guid, str(each.file_id)): each for each in _READERS}


def known_shader(material: SavedMaterial) -> Shader | None:
    return _BY_REFERENCE.get((material.shader["guid"].text.lower(), material.shader["fileID"].text))


def read_surface(inputs: ShaderInputs) -> Surface:
    if shader := known_shader(inputs.material):
        surface = _READERS[shader](inputs, shader)
    else:
        surface = read_custom.read_custom(inputs, read_custom.identify(inputs))
    inputs.claim_other_textures()
    surface.drop_disabled_layers()
    surface.explicit_channels.update(surface.values)  # each of Unity's slots has fixed channels
    return surface


def read(context: ImportContext) -> Iterator[PendingMaterial]:
    """List a file's one material. Another program's .mat file is an error if named, and skipped in a folder."""
    if cause := why_not_unity(context):
        if not context.source_folder:
            raise context.error(cause)
        context.note("unused-file", cause)
        return
    material = read_material(context)
    name = context.path.stem  # as in the editor, whatever m_Name says
    yield PendingMaterial(
        name, lambda: read_surface(ShaderInputs(context, material)), material.node["m_Name"].place
    )
