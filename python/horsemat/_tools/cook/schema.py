"""The JSON Schema of manifest.json. It allows unknown keys, so that keys can be added within a version."""

from __future__ import annotations

from collections.abc import Iterable

from horsemat import _native
from horsemat._formats.gpu_containers import ENCODINGS

from .manifest import VERSION, Json
from .options import TARGETS

_TEXT = {"type": "string"}
_FLAG = {"type": "boolean"}
_INDEX = {"type": "integer", "minimum": 0}
_COUNT = {"type": "integer", "minimum": 1}
_AMOUNT = {"type": "number", "minimum": 0}
_SLOT: dict[str, Json] = {"name": _TEXT, "set": _INDEX, "binding": _INDEX, "slot": _INDEX}


def _object(description: str, **members: Json) -> Json:
    return {"description": description, "type": "object", "required": list(members), "properties": members}


def _list(items: Json, length: int | None = None) -> Json:
    return {"type": "array", "items": items} | ({"minItems": length, "maxItems": length} if length else {})


def _map(values: Json, keys: Json | None = None) -> Json:
    return {"type": "object", "additionalProperties": values} | ({"propertyNames": keys} if keys else {})


def _one_of(names: Iterable[str]) -> Json:
    return {"enum": list(names)}


def _enum(name: str) -> Json:
    return _one_of(_native.choices(name))


def _ref(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}


def _or_null(schema: Json) -> Json:
    return {"anyOf": [schema, {"type": "null"}]}


def _definitions() -> Json:
    member = _object(
        "A member of the block, with its std140 offset and size in bytes.",
        name=_TEXT,
        type=_TEXT,
        offset=_INDEX,
        size=_COUNT,
    )
    vector = _list({"type": "number"}, 3)
    return {
        "path": {
            "description": "A file's path from the manifest's folder, with forward slashes.",
            "type": "string",
            "pattern": "^[^/]",
        },
        "block": _object("A uniform block. `slot` is for APIs that have no sets.", **_SLOT, size=_COUNT),
        "shared_block": {
            **_ref("block"),
            **_object("A uniform block that the renderer fills.", members=_list(member)),
        },
        "binding": _object(
            "A texture and its sampler, and where they bind. `texture` is a key of `textures`.",
            **_SLOT,
            texture=_ref("path"),
            sampler=_object(
                "The sampler state. `wrap` holds the modes for U and V.",
                wrap=_list(_enum("wrap"), 2),
                filter=_enum("filter"),
                anisotropy=_COUNT,
            ),
        ),
        "light": _object(
            "A directional light. `direction` is the unit vector along which it travels.",
            type={"const": "directional"},
            direction=vector,
            color=vector,
            intensity=_AMOUNT,
        ),
        "texture": _object(
            "A KTX2 or DDS file, top row first. A cube has 6 layers.",
            kind=_one_of(["2d", "array", "cube"]),
            format=_one_of(ENCODINGS),
            srgb=_FLAG,
            vk_format=_COUNT,
            dxgi_format=_COUNT,
            width=_COUNT,
            height=_COUNT,
            layers=_COUNT,
            levels=_COUNT,
        ),
        "variant": _object(
            "One compiled form of a shader. `code` has a file for each target and stage.",
            shader=_TEXT,
            keywords=_list(_TEXT),
            blend_mode=_enum("blend_mode"),
            header=_ref("path"),
            reflection=_ref("path"),
            material_block=_or_null(_ref("block")),
            code=_map(_map(_ref("path"), _one_of(["vert", "tesc", "tese", "geom", "frag"]))),
        ),
        "material": _object(
            "A material. `variant` is a key of `variants`, and `block` is the file of its uniform block.",
            name=_TEXT,
            variant=_TEXT,
            block=_or_null(_ref("path")),
            states=_object(
                "Every render state. Lower queues are drawn first.",
                cull_mode=_enum("cull_mode"),
                depth_test=_FLAG,
                depth_write=_FLAG,
                depth_func=_enum("depth_func"),
                blend_mode=_enum("blend_mode"),
                render_queue=_INDEX,
                cast_shadows=_FLAG,
                receive_shadows=_FLAG,
            ),
            textures=_list({**_ref("binding"), **_object("A parameter's texture.", parameter=_TEXT)}),
        ),
    }


def manifest_schema() -> Json:
    vertex_input = _object("A vertex attribute.", name=_TEXT, location=_INDEX, floats=_COUNT)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A cooked horsemat library",
        **_object(
            "Everything that a renderer needs to draw a library of materials.",
            version={"const": VERSION},
            targets=_list(_one_of(TARGETS)),
            frame=_object(
                "The inputs that every shader variant shares.",
                header=_ref("path"),
                vertex_inputs=_list(vertex_input),
                frame_block=_ref("shared_block"),
                object_block=_ref("shared_block"),
                textures=_list(_ref("binding")),
            ),
            lighting=_object(
                "The lighting values to put in the frame block.",
                environment_intensity=_AMOUNT,
                lights=_list(_ref("light")),
            ),
            materials=_map(_ref("material")),
            variants=_map(_ref("variant")),
            textures=_map(_ref("texture"), _ref("path")),
        ),
        "$defs": _definitions(),
    }
