"""Moving the texture transforms that only dequantise UVs from a material to its meshes.

gltfpack stores a mesh's UVs as integers that span their range, and adds a transform that restores them to each texture.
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
_TOLERANCE = 1e-4

_cache: weakref.WeakKeyDictionary[GltfFile, dict[str, UVTransform]] = weakref.WeakKeyDictionary()


def _stored_transform(info: JsonObject) -> UVTransform:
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
    """Yield the materials whose meshes' UVs need dequantising. Normalised UVs do only if gltfpack wrote them."""
    is_from_gltfpack = root.child("asset").get("generator", str, "").startswith("gltfpack")
    for primitive in (primitive for mesh in root.items("meshes") for primitive in mesh.items("primitives")):
        attributes = primitive.child("attributes")
        sets = (
            attributes.follow(key, "accessors") for key in attributes.members if key.startswith("TEXCOORD_")
        )
        integers = [each for each in sets if each.get("componentType", int) != _FLOAT]
        if any(is_from_gltfpack or not each.get("normalized", bool, False) for each in integers):
            users = (primitive, *primitive.child("extensions", VARIANTS).items("mappings"))
            yield from (each.follow("material", "materials") for each in users if "material" in each)


def _common_transform(material: JsonObject) -> UVTransform:
    """Return the transform of the least tiled unrotated texture, which most likely had none before quantisation."""
    transforms = [each for each in map(_stored_transform, _texture_infos(material)) if all(each.scale)]
    plain = min(
        transforms, key=lambda each: (bool(each.rotation), abs(math.prod(each.scale))), default=UVTransform()
    )
    return plain._replace(rotation=0.0)


def dequantization(file: GltfFile, material_pointer: str) -> UVTransform:
    """Return the scale and offset that restore the UVs of a material's meshes."""
    if file not in _cache:
        is_quantized = QUANTIZATION in file.root.get("extensionsUsed", list, [])
        materials = (
            {each.pointer: each for each in _materials_on_quantized_uvs(file.root)} if is_quantized else {}
        )
        _cache[file] = {pointer: _common_transform(each) for pointer, each in materials.items()}
    return _cache[file].get(material_pointer, UVTransform())


def own_transform(info: JsonObject) -> UVTransform:
    """Return a textureInfo's transform with the dequantisation taken out."""
    whole, shared = _stored_transform(info), dequantization(info.file, "/".join(info.pointer.split("/")[:3]))
    if shared.is_identity:
        return whole
    scale = [_snap(own / common) for own, common in zip(whole.scale, shared.scale, strict=True)]
    u, v = (factor * shift for factor, shift in zip(scale, shared.offset, strict=True))
    cosine, sine = math.cos(whole.rotation), math.sin(whole.rotation)
    offset = whole.offset[0] - cosine * u - sine * v, whole.offset[1] + sine * u - cosine * v
    return UVTransform(offset=tuple(map(_snap, offset)), rotation=whole.rotation, scale=tuple(scale))


def _snap(number: float) -> float:
    """Round a number that is nearly whole, to remove the error of dividing two rounded numbers."""
    return float(round(number)) if abs(number - round(number)) < _TOLERANCE else round_to_float32(number)
