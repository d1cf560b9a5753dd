"""horsemat.toml, or [tool.horsemat] in pyproject.toml: reading it, and which of its settings hold for a file."""

from __future__ import annotations

import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ._codes import diagnostic, kinds
from ._errors import UsageError, did_you_mean
from ._files import StrPath, absolute, as_path, shown
from ._report import Diagnostic

_LARGEST_FILE = 1 << 20
_GRADES = ("error", "warning", "info", "ignore")

# These mean that nothing was checked, or not as asked, which must never pass.
_FIXED_CODES = ("missing-source", "no-materials", "invalid-config")


class _Mistake(Exception):
    """What is wrong with a value; a hint; and the word to point at, if that is not the value's key."""


def _expect(is_right: bool, what: str) -> None:
    if not is_right:
        raise _Mistake(f"must be {what}")


def _flag(value: Any) -> None:
    _expect(isinstance(value, bool), "true or false")


def _amount(value: Any) -> None:
    _expect(type(value) in (int, float) and value > 0 and not math.isnan(min(value, 1)), "a number above 0")


def _text(value: Any) -> None:
    _expect(isinstance(value, str) and value != "" and "\0" not in value, "a string")


def _texts(value: Any) -> None:
    _expect(isinstance(value, list) and all(isinstance(each, str) for each in value), "a list of strings")


def _pattern(value: Any) -> None:
    _text(value)
    try:
        re.compile(value)
    except (re.error, OverflowError) as error:
        raise _Mistake(f"is not a regular expression: {error}") from None


def _codes(value: Any) -> None:
    _texts(value)
    for code in value:
        if code not in kinds():
            raise _Mistake(f"names {code!r}, which is not a code", did_you_mean(code, kinds()), code)
        if code in _FIXED_CODES:
            raise _Mistake(f"names {code!r}, which is always an error", None, code)


def _grades(value: Any) -> None:
    _expect(isinstance(value, dict), 'a table, such as { constant-map = "warning" }')
    _codes(list(value))
    for code, grade in value.items():
        if grade not in _GRADES:
            raise _Mistake(f"gives {code} the grade {grade!r}", did_you_mean(grade, _GRADES), code)


def _patterns(value: Any) -> None:
    from ._convert.naming import check_patterns

    _expect(isinstance(value, dict), 'a table, such as { "*_farbe" = "albedo" }')
    try:
        check_patterns(value)
    except UsageError as error:
        raise _Mistake(f"are wrong: {error}") from None


def _tables(value: Any) -> None:
    is_right = isinstance(value, list) and all(isinstance(each, dict) and "paths" in each for each in value)
    _expect(is_right, "a list of tables that each have paths, written as [[overrides]]")


_BY_PATH: dict[str, Callable[[Any], None]] = {
    "ignore": _codes,
    "severity": _grades,
    "max_texture_size": _amount,
    "max_material_mb": _amount,
    "power_of_two": _flag,
    "allowed_shaders": _texts,
    "name_pattern": _pattern,
    "schema": _text,
}
_TOP_KEYS = _BY_PATH | {
    "max_library_mb": _amount,
    "strict": _flag,
    "overrides": _tables,
    "patterns": _patterns,
}
_OVERRIDE_KEYS = _BY_PATH | {"paths": _texts}


def matches(relative: str, pattern: str) -> bool:
    """A pattern takes a file, or a folder with all that is under it. "*" crosses slashes."""
    pattern = pattern.replace("\\", "/").removeprefix("./").strip("/")
    pattern = "*" if pattern in ("", ".") else pattern
    spellings = {pattern, pattern.replace("**/", "")}
    return any(fnmatchcase(relative, each + tail) for each in spellings for tail in ("", "/*"))


@dataclass(frozen=True, eq=False)
class Config:
    """With no file, it is empty."""

    file: str = ""
    table: Mapping[str, Any] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return Path(self.file).parent

    def relative(self, path: StrPath) -> str:
        return os.path.relpath(path, self.folder).replace(os.sep, "/")

    def settings(self, path: StrPath) -> dict[str, Any]:
        """Later overrides win. "ignore" is folded into "severity", which adds up."""
        overrides = self.table.get("overrides", [])
        relative = self.relative(path) if overrides else ""
        matching = [each for each in overrides if any(matches(relative, p) for p in each["paths"])]
        settings: dict[str, Any] = {"severity": {}}
        for table in (self.table, *matching):
            ignored = dict.fromkeys(table.get("ignore", ()), "ignore")
            settings |= {**table, "severity": settings["severity"] | table.get("severity", {}) | ignored}
        return settings


def _mistakes(
    table: Mapping[str, Any], keys: Mapping[str, Callable[[Any], None]]
) -> Iterator[tuple[Any, ...]]:
    """A message, a hint, and a word to point at."""
    for key, value in table.items():
        if key not in keys:
            yield f"there is no setting {key!r} here", did_you_mean(key, keys), key
            continue
        try:
            keys[key](value)
        except _Mistake as mistake:
            what, hint, word = (*mistake.args, None, None)[:3]
            yield f"{key} {what}", hint, word or key
            continue
        for override in value if key == "overrides" else ():
            yield from _mistakes(override, _OVERRIDE_KEYS)


def _place(text: str, word: str) -> dict[str, Any]:
    pattern = re.compile(rf"[^#]*?(?<![\w-])({re.escape(word)})(?![\w-])")
    for number, line in enumerate(text.split("\n"), 1):
        if found := pattern.match(line):
            return {"line": number, "column": found.start(1) + 1, "source_line": line[:240]}
    return {}


def _parse(path: Path) -> tuple[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"it is larger than the limit of {_LARGEST_FILE >> 20} MB")
    text = path.read_text("utf-8-sig")
    if path.name != "pyproject.toml":
        return text, tomllib.loads(text)
    tools = tomllib.loads(text).get("tool") if "horsemat" in text else None  # else it is none of our business
    return text, tools.get("horsemat", {}) if isinstance(tools, dict) else {}


def _read(path: Path, diagnostics: list[Diagnostic]) -> Config | None:
    """None if it has no settings. A file with mistakes gives no rules at all."""
    file = shown(path)
    try:
        text, table = _parse(path)
    except (OSError, ValueError, RecursionError) as error:
        cause = (
            "it is not UTF-8 text" if isinstance(error, UnicodeError) else getattr(error, "strerror", error)
        )
        found = re.search(r"at line (\d+), column (\d+)", str(cause))
        place = {"line": int(found[1]), "column": int(found[2])} if found else {}
        diagnostics.append(diagnostic("invalid-config", file, f"cannot be read: {cause}", None, **place))
        return Config()
    mistakes = (
        list(_mistakes(table, _TOP_KEYS))
        if isinstance(table, dict)
        else [("must be a table", None, "horsemat")]
    )
    for message, hint, word in mistakes:
        diagnostics.append(diagnostic("invalid-config", file, message, hint, **_place(text, word)))
    return Config() if mistakes else Config(str(path), table) if table else None


class Configs:
    """Finds each file's settings: those that are `given`, else the nearest above it."""

    def __init__(self, given: StrPath | None = None) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._given = (
            None if given is None else _read(Path(absolute(as_path(given))), self.diagnostics) or Config()
        )
        self._by_folder: dict[str, Config] = {}

    def of_folder(self, folder: str) -> Config:
        if self._given:
            return self._given
        if folder not in self._by_folder:
            here = Path(absolute(folder or "."))
            files = (here / name for name in ("horsemat.toml", "pyproject.toml"))
            found = (_read(file, self.diagnostics) for file in files if os.path.isfile(file))  # noqa: PTH113 (never raises)
            config = next(filter(None, found), None)
            self._by_folder[folder] = config or (
                Config() if here == here.parent else self.of_folder(str(here.parent))
            )
        return self._by_folder[folder]

    def of(self, file: str) -> Config:
        return self.of_folder(file[: file.rfind("/") + 1])

    def settings(self, file: str) -> dict[str, Any]:
        return self.of(file).settings(file)
