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
    """Turn a material with a Surface shader into a PBR or Unlit one, with a map for each field that varies.

    size     of the maps: a number, or (width, height), up to 8192. The default is that of the material's largest
             texture, within 1024 to 4096
    mesh     a Mesh, a shape's name, or an OBJ, glTF, GLB or USD file, into whose UVs it is baked. Solid and triplanar
             patterns need one. The default is the unit UV square, as the shape "plane" lies
    time     in seconds, for shaders that move
    samples  along each side of a texel, from 1 to 8. The default is 2, and 4 up to a size of 512
    backend, device   as for Renderer

    Whatever maps cannot hold, such as a change with the view, gives a warning.

    >>> baked = hm.bake("marble.material.json", size=2048, mesh="statue.glb")
    >>> baked.save("statue.material.json")
    """
    options = BakeOptions(size, mesh, time, samples, backend, device)
    baked = bake_material(as_material(material), options)
    for each in baked.diagnostics:
        if each.severity == "warning":
            warn(f"{each.message}; {each.hint}" if each.hint else each.message)
    return baked.material
