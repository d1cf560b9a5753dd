"""Baking a Surface shader into plain maps."""

from __future__ import annotations

from horsemat._base.errors import warn
from horsemat._base.files import StrPath
from horsemat._model.material import Material
from horsemat._model.mesh import Mesh
from horsemat._sources.load import as_material

from .baker import bake_material
from .options import BakeOptions


def bake(
    material: Material | StrPath,
    size: int | tuple[int, int] | None = None,
    *,
    mesh: Mesh | StrPath | None = None,
    time: float = 0,
    samples: int | None = None,
    backend: str | None = None,
    device: int | str | None = None,
) -> Material:
    """Bake a material's shader into texture maps, and return a PBR or Unlit material that uses them.

    The material needs a shader with a `Surface` block, such as one that you wrote or one that was generated from a
    MaterialX graph. Each surface field that varies becomes a map, and the others stay constants. Anything that maps
    cannot represent, such as a colour that changes with the view, gives a warning.

    Args:
        material: The material, or the path of a file that `load` can read.
        size: The size of the maps in texels, as one number or as (width, height), up to 8192. The default is the
            longest side of the material's textures, but at least 1024 and at most 4096.
        mesh: The mesh to bake on, in its UV layout: a `Mesh`, the name of a built-in shape, or the path of an OBJ,
            glTF, GLB or USD file. Solid and triplanar patterns need one. The default is the unit UV square, placed
            like the shape "plane".
        time: The time in seconds at which to bake an animated shader.
        samples: The number of samples along each side of a texel, from 1 to 8. The default is 4 for maps of up to
            512 x 512 texels, and 2 for larger ones.
        backend: The graphics backend to bake with, as for `Renderer`.
        device: The device to bake on, as for `Renderer`.

    Returns:
        A new material whose maps are in memory. Saving it writes them to files.

    Raises:
        InputError: The material or the mesh cannot be read, the shader cannot be baked, or the mesh has no UVs.
        UsageError: An argument is not valid.
        DeviceError: There is no graphics driver that can run the shader.

    Example:
        ```python
        baked = hm.bake("marble.material.json", size=2048, mesh="statue.glb")
        baked.save("statue.material.json")
        ```
    """
    options = BakeOptions(size, mesh, time, samples, backend, device)
    baked = bake_material(as_material(material), options)
    for each in baked.diagnostics:
        if each.severity == "warning":
            warn(f"{each.message}; {each.hint}" if each.hint else each.message)
    return baked.material
