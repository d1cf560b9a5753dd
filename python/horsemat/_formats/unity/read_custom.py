"""Reading a material with an unknown shader: naming the shader, and taking the properties that have common names."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Container
from typing import NamedTuple

from horsemat._base.errors import InputError
from horsemat._base.files import tidy_path
from horsemat._formats.surface import Surface

from .asset_index import find_asset
from .inputs import ShaderInputs
from .shaders import BUILT_IN_GUID, NAMED_ONLY
from .yaml_nodes import MAX_SIZE


class CustomShader(NamedTuple):
    label: str
    """The shader's name for messages, such as 'the Shader Graph "Water"'."""
    words: frozenset[str] | None = None
    """The words of its source, if that was found. A property that is not among them is stale."""


def identify(inputs: ShaderInputs) -> CustomShader:
    context, reference = inputs.context, inputs.material.shader
    guid, file_id = reference["guid"].text.lower()[:40], reference["fileID"].text[:20]
    for each in NAMED_ONLY:
        if (each.guid, str(each.file_id)) == (guid, file_id):
            return CustomShader(f'the shader "{each.name}"')
    if guid == BUILT_IN_GUID:
        return CustomShader(f"the built-in shader with the fileID {file_id}")
    meta = find_asset(context, guid) if guid else None
    if not meta:
        return CustomShader(f"the shader with the GUID {guid}" if guid else "its missing shader")
    path, text = meta.with_suffix(""), ""
    with contextlib.suppress(InputError):
        if context.may_read(path):
            text = context.contents(path, MAX_SIZE).decode("utf-8-sig", "replace")
            context.used.add(tidy_path(path))
    words = frozenset(re.findall(r"\w+", text)) or None
    if path.suffix.lower() == ".shadergraph":
        return CustomShader(f'the Shader Graph "{path.stem}"', words)
    declared = re.search(r'(?m)^[ \t]*Shader\s{0,80}"([^"\r\n]{1,200})"', text)
    return CustomShader(f'the shader "{declared[1] if declared else path.stem}"', words)


def read_custom(inputs: ShaderInputs, shader: CustomShader) -> Surface:
    saved, surface = inputs.material, Surface()
    assigned = list(filter(inputs.is_assigned, saved.textures))
    kept: list[str] = []

    def first(present: Container[str], *names: str) -> str:
        """Return the first name that the material has and that the shader's source, if known, mentions."""
        usable = (each for each in names if each in present and (not shader.words or each in shader.words))
        if name := next(usable, ""):
            kept.append(name)
        return name

    slot = first(assigned, "_BaseMap", "_BaseColorMap", "_MainTex")
    uv = inputs.tiling(slot)
    tint = inputs.color(first(saved.colors, "_BaseColor", "_Color"), 1, 1, 1)
    surface["albedo"] = inputs.sample(slot, "rgb", uv, "color") * tint.clamped()
    surface["normal"] = inputs.normal(first(assigned, "_BumpMap", "_NormalMap"), "", uv)
    surface["metallic"] = inputs.number(first(saved.numbers, "_Metallic"), 0)
    surface["roughness"] = 1 - inputs.number(first(saved.numbers, "_Smoothness", "_Glossiness"), 0.5)
    for each in assigned:
        if shader.words and each in shader.words:
            inputs.texture(each)  # this reports the texture if it is missing
    what = f"its {', '.join(kept)}" if kept else "none of its properties"
    saved.shader.note("dropped-feature", f"{shader.label} is not run, so this is PBR with {what}")
    return surface
