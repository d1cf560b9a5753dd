"""glTF files of one primitive, around compressed data that a test has made."""

import base64

from helpers import write

MESHOPT = "EXT_meshopt_compression"


def _model(name, data, primitive, accessor, view):
    stored = {"byteLength": len(data), "uri": f"data:;base64,{base64.b64encode(data).decode()}"}
    members = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, **primitive}]}],
        "accessors": [{"type": "VEC3", "componentType": 5126, "count": 3, **accessor}],
        "bufferViews": [view],
        "buffers": [stored, {"byteLength": 36, "extensions": {MESHOPT: {"fallback": True}}}],
    }
    return write(name, members)


def meshopt_model(data, count, name="meshopt.gltf"):
    packed = {"buffer": 0, "byteLength": len(data), "count": count, "byteStride": 12, "mode": "ATTRIBUTES"}
    view = {"buffer": 1, "byteLength": 36, "extensions": {MESHOPT: packed}}
    return _model(name, data, {}, {"bufferView": 0}, view)


def draco_model(data, name="draco.gltf"):
    packed = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    return _model(name, data, {"extensions": packed}, {}, {"buffer": 0, "byteLength": len(data)})
