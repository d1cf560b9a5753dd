"""Building the sections of manifest.json. It holds no absolute paths or times, so builds are reproducible."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from horsemat import _native
from horsemat._formats.gpu_containers import TextureKind, read_header
from horsemat._model.binding import Sampling, TextureBinding
from horsemat._render.lights import DirectionalLight
from horsemat._tools.compile.plan import CompileUnit
from horsemat._tools.compile.steps import REFLECTION_SUFFIX

from .plan import PlannedMaterial

Json: TypeAlias = dict[str, Any]

VERSION = 1
MANIFEST_FILE = "manifest.json"
SCHEMA_FILE = "manifest.schema.json"
BLOCKS_HEADER = "hm_blocks.h"

_BINARY_SUFFIXES = ("dxil", "metallib")
_SLOT_KEYS = ("name", "set", "binding", "slot")


def json_bytes(value: Json) -> bytes:
    return f"{json.dumps(value, indent=2)}\n".encode()


def describe_texture(header_bytes: bytes, kind: TextureKind) -> Json:
    header = read_header(header_bytes)
    return {
        "kind": kind,
        "format": header.encoding.name,
        "srgb": header.srgb,
        "vk_format": header.encoding.vulkan[header.srgb],
        "dxgi_format": header.encoding.dxgi[header.srgb],
        "width": header.width,
        "height": header.height,
        "layers": header.layers,
        "levels": header.levels,
    }


def describe_light(light: DirectionalLight) -> Json:
    return {
        "type": "directional",
        "direction": light.direction,
        "color": light.color,
        "intensity": light.intensity,
    }


def _describe_binding(reflected: Json, texture: str, sampling: Sampling) -> Json:
    sampler = {"wrap": sampling.wrap, "filter": sampling.filter, "anisotropy": sampling.anisotropy}
    return {key: reflected[key] for key in _SLOT_KEYS} | {"texture": texture, "sampler": sampler}


def describe_frame(reflection: Json, textures: Mapping[str, str]) -> Json:
    """Describe the inputs that every variant shares. `textures` maps each per-frame sampler to its file."""
    clamped = Sampling(wrap=("clamp", "clamp"))
    frame, *_, object_block = reflection["blocks"]
    return {
        "header": BLOCKS_HEADER,
        "vertex_inputs": reflection["vertex_inputs"],
        "frame_block": frame,
        "object_block": object_block,
        "textures": [
            _describe_binding(each, textures[each["name"]], clamped)
            for each in reflection["textures"]
            if each["parameter"] is None
        ],
    }


def material_samplers(reflection: Json) -> list[Json]:
    return [each for each in reflection["textures"] if each["parameter"] is not None]


def describe_variant(unit: CompileUnit, reflection: Json, files: Mapping[str, Iterable[str]]) -> Json:
    """Describe a variant. `files` lists each target's files, which are named NAME.STAGE.SUFFIX."""
    code: dict[str, dict[str, str]] = {}
    for target, names in files.items():
        for name in names:
            _, stage, suffix = name.rsplit(".", 2)
            code.setdefault(suffix if suffix in _BINARY_SUFFIXES else target, {})[stage] = name
    blocks = reflection["blocks"]
    return {
        "shader": unit.shader.name,
        "keywords": reflection["variant"]["keywords"],
        "blend_mode": reflection["variant"]["blend_mode"],
        "header": f"{unit.shader_name}.h",
        "reflection": f"{unit.name}{REFLECTION_SUFFIX}",
        "material_block": blocks[1] if reflection["block_size"] else None,
        "code": code,
    }


def describe_material(
    material: PlannedMaterial, reflection: Json, block: str | None, textures: Mapping[str, str]
) -> Json:
    """Describe a material. `textures` maps each parameter that its variant samples to a file."""
    states = dict(material.resolved.states)
    states["render_queue"] = _native.choices("render_queue").get(
        states["render_queue"], states["render_queue"]
    )
    bindings = []
    for sampler in material_samplers(reflection):
        name = sampler["parameter"]
        value = material.resolved.given.get(name)
        sampling = value.sampling if isinstance(value, TextureBinding) else Sampling()
        bindings.append({"parameter": name} | _describe_binding(sampler, textures[name], sampling))
    return {
        "name": material.resolved.name,
        "variant": material.unit.name,
        "block": block,
        "states": states,
        "textures": bindings,
    }
