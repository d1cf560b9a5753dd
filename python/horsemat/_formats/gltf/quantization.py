"""The texture transforms that only undo an optimiser's quantisation of UVs. They belong to the mesh, not the material.

gltfpack stores a material's UVs as integers across their range, and gives each of its textures the transform back.
"""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterator

from horsemat._base.floats import round_to_float32
from horsemat._model.binding import UVTransform

from .extensions import QUANTIZATION, VARIANTS
from .file import GltfFile, JsonObject
from .slots import TRANSFORM

_FLOAT = 5126
_SLACK = 1e-4

_found: weakref.WeakKeyDictionary[GltfFile, dict[str, UVTransform]] = weakref.WeakKeyDictionary()


def transform_of(info: JsonObject) -> UVTransform:
    """Read a textureInfo's transform as the file has it."""
    transform = info.child("extensions", TRANSFORM)
    return UVTransform(
        offset=tuple(map(round_to_float32, transform.numbers("offset", 0, 0))),
        rotation=round_to_float32(*transform.numbers("rotation", 0)),
        scale=tuple(map(round_to_float32, transform.numbers("scale", 1, 1))),
    )


def _texture_infos(owner: JsonObject) -> Iterator[JsonObject]:
    for key, value in owner.members.items():
        if isinstance(value, dict) and key != "extras":
            yield from [owner.child(key)] if key.endswith("Texture") else _texture_infos(owner.child(key))


def _materials_on_quantized_uvs(root: JsonObject) -> Iterator[JsonObject]:
    """Yield them, if their transforms must be an optimiser's. Other tools keep normalised UVs from 0 to 1."""
    is_packed = root.child("asset").get("generator", str, "").startswith("gltfpack")
    for primitive in (primitive for mesh in root.items("meshes") for primitive in mesh.items("primitives")):
        given = primitive.child("attributes")
        sets = (given.follow(key, "accessors") for key in given.members if key.startswith("TEXCOORD_"))
        integers = [each for each in sets if each.get("componentType", int) != _FLOAT]
        if any(is_packed or not each.get("normalized", bool, False) for each in integers):
            users = (primitive, *primitive.child("extensions", VARIANTS).items("mappings"))
            yield from (each.follow("material", "materials") for each in users if "material" in each)


def _shared_part(material: JsonObject) -> UVTransform:
    """Take the transform of the least tiled texture that is not turned, which most likely had none of its own."""
    transforms = [each for each in map(transform_of, _texture_infos(material)) if all(each.scale)]
    plain = min(
        transforms, key=lambda each: (bool(each.rotation), abs(math.prod(each.scale))), default=UVTransform()
    )
    return plain._replace(rotation=0.0)


def dequantization(file: GltfFile, material_pointer: str) -> UVTransform:
    """Return the scale and offset that give a material's meshes their UVs back."""
    if file not in _found:
        is_quantized = QUANTIZATION in file.root.get("extensionsUsed", list, [])
        materials = (
            {each.pointer: each for each in _materials_on_quantized_uvs(file.root)} if is_quantized else {}
        )
        _found[file] = {pointer: _shared_part(each) for pointer, each in materials.items()}
    return _found[file].get(material_pointer, UVTransform())


def own_transform(info: JsonObject) -> UVTransform:
    """Read a textureInfo's transform, for UVs that are no longer quantised."""
    whole, shared = transform_of(info), dequantization(info.file, "/".join(info.pointer.split("/")[:3]))
    if shared.is_identity:
        return whole
    scale = [_tidy(own / common) for own, common in zip(whole.scale, shared.scale, strict=True)]
    u, v = (factor * shift for factor, shift in zip(scale, shared.offset, strict=True))
    cosine, sine = math.cos(whole.rotation), math.sin(whole.rotation)
    offset = whole.offset[0] - cosine * u - sine * v, whole.offset[1] + sine * u - cosine * v
    return UVTransform(offset=tuple(map(_tidy, offset)), rotation=whole.rotation, scale=tuple(scale))


def _tidy(number: float) -> float:
    """Take out the error that dividing two rounded numbers leaves on a whole one."""
    return float(round(number)) if abs(number - round(number)) < _SLACK else round_to_float32(number)
