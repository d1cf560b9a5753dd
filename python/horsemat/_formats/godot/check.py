"""Checking the materials of a Godot resource or scene, their textures' paths, and how those are imported."""

from __future__ import annotations

import itertools
from pathlib import Path

from horsemat._base.errors import InputError
from horsemat._formats.checker import Checker, Range

from . import properties
from .document import Document
from .import_settings import NORMAL_MAP, NORMAL_MAP_DISABLED, NORMAL_MAP_ENABLED, read_import_settings
from .material import type_errors
from .project_file import BINARY_ADVICE
from .syntax import Color, Section

_PACKED_TEXTURES = ("orm_texture", "rim_texture", "clearcoat_texture", "anisotropy_flowmap")


def _check_values(checker: Checker, document: Document, section: Section) -> None:
    faults = type_errors(section)
    for key, entry in section.properties.items():
        where = checker.at(document.place(section, key))
        known = properties.PROPERTIES.get(key)
        if key in faults:
            checker.report("wrong-type", where, faults[key])
        elif known and isinstance(value := entry.value, float | Color):
            numbers = value if isinstance(value, Color) else [value]
            limits = itertools.repeat(Range(known.least, known.most))
            checker.check_range(where, key, numbers, limits, "warning")  # only the editor enforces them
        elif not properties.is_known(key) and "script" not in section.properties:
            message = f'{document.type_of(section)} has no property "{key[:80]}"'
            names = [*properties.PROPERTIES, *properties.IGNORED]
            checker.unknown_name("unknown-key", where, message, key, names)


def _check_import(checker: Checker, image: Path, key: str) -> None:
    settings = read_import_settings(image, checker.context)
    mode, is_normal = settings.get(NORMAL_MAP), key in properties.NORMAL_TEXTURES
    if is_normal and mode == NORMAL_MAP_DISABLED:
        message = f'"{image.name}" is a {key}, but is imported as colour'
        hint = f"set {NORMAL_MAP} to {NORMAL_MAP_ENABLED}, which is Compress > Normal Map > Enable"
    elif not is_normal and mode == NORMAL_MAP_ENABLED:
        message = f'"{image.name}" is imported as a normal map, which drops blue, but is used as {key}'
        hint = f"set {NORMAL_MAP} to {NORMAL_MAP_DISABLED}, which is Compress > Normal Map > Disabled"
    else:
        return
    checker.report("wrong-color-space", checker.at(settings.place(NORMAL_MAP), settings.path), message, hint)


def _is_read(document: Document, section: Section, key: str) -> bool:
    """Tell whether the shader that Godot generates for a material reads one of its textures."""
    is_orm = document.type_of(section) == "ORMMaterial3D"
    unread = ("metallic_texture", "roughness_texture", "ao_texture") if is_orm else ("orm_texture",)
    if key not in properties.TEXTURES or key in unread:
        return False
    switch = properties.TEXTURES[key]
    return switch is None or bool(section.get(switch))


def _selects_channel(section: Section, key: str) -> bool:
    """Tell whether a scalar's image may be in colour: it has an explicit channel, or another slot uses it too.

    Sharing counts because Godot does not save the channel when it is the default, red.
    """
    is_shared = any(each != key and section.get(each) == section.get(key) for each in properties.TEXTURES)
    return is_shared or f"{key}_channel" in section.properties


def _check_texture(checker: Checker, document: Document, section: Section, key: str) -> None:
    """Check a texture. Godot cannot load a material without it, even if it is switched off."""
    texture = document.target(section, key)
    if texture is None or (key not in properties.TEXTURES and "Texture" not in texture.attribute("type")):
        return
    where = checker.at(document.place(section, key))
    if not document.is_image(texture):
        checker.skip(where, key, f"{document.describe(texture)} is not an image that horsemat reads")
        return
    path = document.path_of(texture)
    declared = checker.at(document.place(texture, "path"))
    if path.written.startswith("uid://"):
        checker.report("missing-texture", declared, f'no image has the UID "{path.written}" of {key}')
        return
    images = checker.images(path.written, path.folder, declared, key)
    if images and _is_read(document, section, key) and (file := checker.context.search(*path)):
        selects_channel = key in _PACKED_TEXTURES or _selects_channel(section, key)
        checker.use(images, where, key, document.name_of(section), selects_channel=selects_channel)
        _check_import(checker, file, key)


def check(checker: Checker) -> None:
    document = Document(checker.context)
    materials, unread = document.materials(), document.unread_materials()
    for section in materials:
        checker.materials.setdefault(document.name_of(section), checker.at(document.place(section)))
        _check_values(checker, document, section)
    for section, reason in unread:
        checker.skip(checker.at(document.place(section)), document.describe(section), reason)
    for section in document.binary_materials():
        message = f"{document.describe(section)} is not checked: it is in Godot's binary format"
        checker.report("unchecked-feature", checker.at(document.place(section)), message, BINARY_ADVICE)
    for section in (*materials, *(each for each, _ in unread)):
        for key in section.properties:
            try:
                _check_texture(checker, document, section, key)
            except InputError as error:
                checker.diagnostics += error.diagnostics
