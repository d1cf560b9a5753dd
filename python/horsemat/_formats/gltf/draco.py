"""Primitives that are compressed with KHR_draco_mesh_compression. DracoPy decodes them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from horsemat._model.image_stats import Array

from .accessors import element_count, normalized
from .extensions import DRACO
from .file import JsonObject


class DecodedPrimitive(NamedTuple):
    attributes: dict[str, Array]
    """The vertex attributes by their glTF names, normalised as their accessors specify."""
    triangles: Array


def decode_primitive(primitive: JsonObject) -> DecodedPrimitive:
    """Decode a primitive. The counts come from the Draco data, since some encoders do not update the accessors."""
    extension, declared = primitive.child("extensions", DRACO), primitive.child("attributes")
    element_count(declared.follow("POSITION", "accessors"))
    if "indices" in primitive:
        element_count(primitive.follow("indices", "accessors"))
    draco = primitive.file.decoder("DracoPy")
    data = primitive.file.view(extension.follow("bufferView", "bufferViews"))
    try:
        mesh = draco.decode(bytes(data))
    except Exception:  # its errors have no common base, and say nothing of the cause
        raise extension.error("bufferView", "is damaged, or is not Draco data") from None
    if not isinstance(mesh, draco.DracoMesh):
        raise extension.error("bufferView", "holds points, and not triangles")
    ids = extension.child("attributes")
    attributes = {}
    for key in (key for key in declared.members if key in ids):
        found = mesh.get_attribute_by_unique_id(ids.get(key, int))
        if found is None or np.ndim(found["data"]) != 2:
            raise ids.error(key, "names no attribute of the Draco data")
        attributes[key] = normalized(declared.follow(key, "accessors"), found["data"])
    return DecodedPrimitive(attributes, np.reshape(mesh.faces, (-1, 3)))
