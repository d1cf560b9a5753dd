"""Checking a glTF file's materials, textures, samplers and images against the specification."""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from horsemat._base.errors import nearest_name
from horsemat._base.location import Location, pointer_of
from horsemat._formats.checker import Checker, suggestion

from . import rules, slots
from .file import TYPE_NAMES, GltfFile, is_number
from .rules import Choice, Index, Numbers, Object, Rule

_MISSPELT_EXTENSION = 0.9  # a higher similarity than MISSPELT, since extension names share long prefixes


class _Item(NamedTuple):
    """A value in the JSON, and the keys that lead to it."""

    value: Any
    steps: tuple[str | int, ...] = ()

    @property
    def label(self) -> str:
        """The item's path in the specification's notation, such as "materials[0].alphaMode"."""
        parts = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.steps)
        return "".join(parts).removeprefix(".") or "glTF"

    def member(self, *keys: str) -> _Item:
        """Return the item at a path of keys. Its value is None if the path does not exist."""
        value = self.value
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return _Item(value, (*self.steps, *keys))

    def elements(self) -> Iterator[_Item]:
        for index, value in enumerate(self.value if isinstance(self.value, list) else ()):
            yield _Item(value, (*self.steps, index))


def _is_whole(value: Any) -> bool:
    return is_number(value) and value >= 0 and value == int(value)


class _GltfCheck:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._file = GltfFile(checker.context)
        self._root = _Item(self._file.root.members)
        self._declared = {str(each.value) for each in self._root.member("extensionsUsed").elements()}
        self._uses: defaultdict[tuple[str | int, ...], list[_Item]] = defaultdict(list)
        """The textureInfos that use each image."""

    def _at(self, item: _Item, *, of_key: bool = False) -> Location:
        return self._checker.at(self._file.locate(pointer_of(item.steps), of_key=of_key))

    def _wrong_type(self, item: _Item, kind: str) -> None:
        self._checker.report("wrong-type", self._at(item), f"{item.label} must be {kind}")

    def _follow(self, index: _Item, collection: str) -> _Item | None:
        members = self._root.member(collection).value
        if isinstance(members, list) and _is_whole(index.value) and index.value < len(members):
            return _Item(members[int(index.value)], (collection, int(index.value)))
        return None

    def _check_numbers(self, item: _Item, rule: Numbers) -> None:
        numbers = item.value if rule.length > 1 else [item.value]
        if not isinstance(numbers, list) or len(numbers) != rule.length or not all(map(is_number, numbers)):
            self._wrong_type(item, f"{rule.length} numbers" if rule.length > 1 else "a number")
        elif numbers != [0] or rule.allows_zero is None:
            self._checker.check_range(self._at(item), item.label, numbers, itertools.repeat(rule.limits))
        elif not rule.allows_zero:
            self._checker.report("out-of-range", self._at(item), f"{item.label} must be above 0")

    def _check_value(self, item: _Item, rule: Rule) -> None:
        if isinstance(rule, Object):
            self._check_object(item, rule)
        elif isinstance(rule, Numbers):
            self._check_numbers(item, rule)
        elif isinstance(rule, Choice):
            if isinstance(item.value, dict | list):
                self._wrong_type(item, f"one of {', '.join(map(str, rule.values))}")
            else:
                self._checker.check_choice(self._at(item), item.label, item.value, rule.values)
        elif isinstance(rule, Index) or rule is int:
            if not _is_whole(item.value):
                self._wrong_type(item, TYPE_NAMES[int])
            elif isinstance(rule, Index) and not self._follow(item, rule.collection):
                message = f"{item.label} is {item.value}, but there is no {rule.collection}[{item.value}]"
                self._checker.report("out-of-range", self._at(item), message)
        elif type(item.value) is not rule:
            self._wrong_type(item, TYPE_NAMES[rule])

    def _check_keys(self, item: _Item, known: list[str]) -> None:
        for key in self._file.places.repeated_keys(pointer_of(item.steps)):
            where = self._at(item.member(key), of_key=True)
            self._checker.report("duplicate-key", where, f'{item.label} has "{key}" twice')
        for key in item.value.keys() - known:
            where, message = self._at(item.member(key), of_key=True), f'{item.label} has no property "{key}"'
            if item.steps[:1] == ("materials",) and key in rules.PROPERTY_OWNERS and key != "name":
                self._checker.report(
                    "unknown-key", where, message, f"it belongs in {rules.PROPERTY_OWNERS[key]}"
                )
            elif key in rules.MATERIAL.extensions:
                self._checker.report(
                    "unknown-key", where, message, 'it belongs in the material\'s "extensions"'
                )
            elif f"{key}Factor" in known:
                self._checker.report("unknown-key", where, message, f'did you mean "{key}Factor"?')
            else:
                self._checker.unknown_name("unknown-key", where, message, key, known)

    def _check_extensions(self, item: _Item, rule: Object) -> None:
        if not isinstance(item.value, dict):
            self._wrong_type(item, TYPE_NAMES[dict])
            return
        for name in item.value:
            extension = item.member(name)
            where = self._at(extension, of_key=True)
            if name in rule.extensions:
                self._check_object(extension, rule.extensions[name])
            elif nearest_name(name, rule.extensions, _MISSPELT_EXTENSION):
                message = f"there is no extension {name}"
                self._checker.report("unknown-key", where, message, suggestion(name, rule.extensions))
                continue
            elif name in rules.EXTENSION_OWNERS:
                message = f"{name} has no effect in {item.label}"
                self._checker.report(
                    "unknown-key", where, message, f"it extends {rules.EXTENSION_OWNERS[name]}"
                )
            else:
                self._checker.skip(where, f"the extension {name}", "horsemat does not know it")
            if name not in self._declared:
                self._declared.add(name)
                message = f"{name} is not listed in extensionsUsed, so programs may ignore it"
                self._checker.report("missing-key", where, message, severity="warning")

    def _check_object(self, item: _Item, rule: Object) -> None:
        if not isinstance(item.value, dict):
            self._wrong_type(item, TYPE_NAMES[dict])
            return
        self._check_keys(item, [*rule.members, "extensions", "extras"])
        for key, member_rule in rule.members.items():
            if key in item.value:
                self._check_value(item.member(key), member_rule)
            elif key in rule.required:
                self._checker.report("missing-key", self._at(item.member(key)), f'{item.label} needs "{key}"')
        if "extensions" in item.value:
            self._check_extensions(item.member("extensions"), rule)
        if "index" in rule.members and (texture := self._follow(item.member("index"), "textures")):
            for holder in (texture, *(texture.member("extensions", each) for each in slots.IMAGE_EXTENSIONS)):
                if image := self._follow(holder.member("source"), "images"):
                    self._uses[image.steps].append(item)

    def _check_image(self, item: _Item) -> None:
        checker, uses = self._checker, self._uses[item.steps]
        uri = item.member("uri")
        where = self._at(uri if uri.value else item)
        if isinstance(uri.value, str) and uri.value and not uri.value.startswith("data:"):
            owner = str(uses[0].steps[-1]) if uses else ""
            images = checker.images(self._file.path_of(uri.value), checker.context.path.parent, where, owner)
        else:
            node = self._file.root.item("images", int(item.steps[1]))
            image = checker.image(functools.partial(self._file.image, node), where)
            images = [image] if image else []
        for info in uses:
            checker.use(images, where, str(info.steps[-1]), pointer_of(info.steps[:2]))
        if not uses:
            checker.use(images, where, item.label, "")

    def _check_geometry(self) -> None:
        """Check that each primitive's material exists, and that each buffer's file does."""
        for mesh in self._root.member("meshes").elements():
            for primitive in mesh.member("primitives").elements():
                if primitive.member("material").value is not None:
                    self._check_value(primitive.member("material"), Index("materials"))
        for buffer in self._root.member("buffers").elements():
            uri = buffer.member("uri")
            if isinstance(uri.value, str) and not uri.value.startswith("data:"):
                path, folder = self._file.path_of(uri.value), self._checker.context.path.parent
                self._checker.file(path, folder, self._at(uri), "the buffer", severity="warning")

    def run(self) -> None:
        self._check_keys(self._root, list(rules.ROOT_KEYS))
        for name, rule in rules.COLLECTIONS.items():
            if name in self._root.value:
                self._check_value(self._root.member(name), list)
            for item in self._root.member(name).elements():
                self._check_object(item, rule)
        for item in self._root.member("materials").elements():
            self._checker.materials[pointer_of(item.steps)] = self._at(item.member("name"))
        for item in self._root.member("images").elements():
            if isinstance(item.value, dict):
                self._check_image(item)
        self._check_geometry()


def check(checker: Checker) -> None:
    _GltfCheck(checker).run()
