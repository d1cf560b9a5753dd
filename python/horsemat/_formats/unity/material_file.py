"""Reading a .mat file's saved properties, including those that a material variant inherits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from horsemat._base.files import tidy_path
from horsemat._formats.import_context import ImportContext

from .asset_index import find_asset
from .yaml_nodes import Node, read_documents

SEARCH_HINT = "give the folder that holds it and its .meta file too, or pass --allow with that folder"

_MAX_ANCESTORS = 32
_OWN_LIGHTMAP_FLAGS = 2  # the bit of m_ModifiedSerializedProperties that goes with the Emission checkbox
_EDITOR_VERSION = re.compile(rb"\d\.\d+\.\d+[abfpx]\d+")


@dataclass(frozen=True)
class SavedMaterial:
    """A material's saved properties. They include stale ones from every shader that the material has had."""

    node: Node
    shader: Node
    keywords: frozenset[str]
    textures: dict[str, Node]
    numbers: dict[str, Node]
    colors: dict[str, Node]
    is_variant: bool = False


def why_not_unity(context: ImportContext) -> str | None:
    """Return a message if a .mat file is another program's, or None if it is Unity's. Raise if it is binary."""
    head = context.contents(limit=1 << 62, first=4096)
    if head.startswith(b"MATLAB"):
        return "this is MATLAB's data, and not a Unity material"
    if head.startswith(b"\0") and _EDITOR_VERSION.search(head[:128]):
        hint = "in Project Settings > Editor, set Asset Serialization to Force Text"
        raise context.error("this Unity material is serialised as binary", hint)
    if not head.strip():
        raise context.error("this file is empty")
    if not re.search(rb"%YAML|!u!|(?m:^Material:)", head.replace(b"\0", b"")):
        return "this is not a Unity material, which starts with %YAML"
    return None


def _properties(table: Node) -> Iterator[tuple[str, Node]]:
    """List a table's entries. Before Unity 5.6, each is a "first" with its name and a "second" with its value."""
    for entry in [value for _, value in table.pairs()] if table.is_mapping else table.children:
        if entry["first"]:
            yield entry["first"]["name"].text or entry["first"].text, entry["second"]
        else:
            yield from ((name, value) for name, value in entry.pairs() if name)


def _read_own(context: ImportContext, path: Path) -> SavedMaterial:
    node = next(filter(None, (each["Material"] for each in read_documents(context, path))), None)
    if node is None:
        with context.inside(path):
            raise context.error("this Unity asset holds no Material")
    saved = node["m_SavedProperties"]
    if "m_Colors" not in dict(saved.pairs()):
        raise saved.error("the material ends before its m_Colors", "the file may be cut short")
    old, new = node["m_ShaderKeywords"], node["m_ValidKeywords"]
    return SavedMaterial(
        node=node,
        shader=node["m_Shader"],
        keywords=frozenset([*old.text.split(), *(each.text for each in (*old.children, *new.children))]),
        textures=dict(_properties(saved["m_TexEnvs"])),
        numbers={**dict(_properties(saved["m_Floats"])), **dict(_properties(saved["m_Ints"]))},
        colors=dict(_properties(saved["m_Colors"])),
    )


def _inherit(parent: SavedMaterial, own: SavedMaterial) -> SavedMaterial:
    sets_emission = own.node["m_ModifiedSerializedProperties"].integer(0) & _OWN_LIGHTMAP_FLAGS
    return SavedMaterial(
        node=own.node,
        shader=parent.shader,
        keywords=own.keywords if sets_emission else own.keywords | parent.keywords,
        textures=parent.textures | own.textures,
        numbers=parent.numbers | own.numbers,
        colors=parent.colors | own.colors,
        is_variant=True,
    )


def _find_parent(context: ImportContext, reference: Node) -> Path:
    guid = reference["guid"].text.lower()
    meta = find_asset(context, guid)
    path = meta.with_suffix("") if meta else None
    if not path or not path.exists():
        what = f'"{path.name}"' if path else f"with the GUID {guid[:40]}"
        raise reference.error(f"cannot find the parent {what}", SEARCH_HINT, "missing-parent")
    if not context.may_read(path):
        raise context.refusal(path, path.name)
    if path.suffix.lower() != ".mat":
        hint = "extract its materials in the editor"
        raise reference.error(f'the parent is inside "{path.name}"', hint, "missing-parent")
    context.used.add(tidy_path(path))
    return path


def read_material(context: ImportContext) -> SavedMaterial:
    """Read the source, and merge in the properties of its ancestors."""
    chain = [_read_own(context, context.path)]
    seen = {context.path.resolve()}
    while (reference := chain[-1].node["m_Parent"])["guid"]:
        path = _find_parent(context, reference)
        if path.resolve() in seen:
            raise reference.error(f'"{path.name}" is its own ancestor', code="parent-cycle")
        if len(chain) > _MAX_ANCESTORS:
            raise reference.error(f"it has more than {_MAX_ANCESTORS} ancestors", code="limit-exceeded")
        seen.add(path.resolve())
        chain.append(_read_own(context, path))
    material = chain.pop()
    while chain:
        material = _inherit(material, chain.pop())
    return material
