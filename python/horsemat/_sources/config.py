"""Reading house rules from horsemat.toml or pyproject.toml, and finding the settings that apply to a file."""

from __future__ import annotations

import itertools
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import UsageError, did_you_mean
from horsemat._base.files import StrPath, absolute, as_path, display_path, folder_part, relative_path
from horsemat._base.location import Place, place_of_offset
from horsemat._report.catalog import code_table, diagnostic

_MAX_FILE = 1 << 20
_MAX_MISTAKES = 100  # locating each one searches the whole file
_SEVERITIES = ("error", "warning", "info", "ignore")

# These codes mean that nothing was checked, or that the rules were not applied, so they are always errors.
_FIXED_CODES = ("missing-source", "no-materials", "invalid-config")


class _Mistake(NamedTuple):
    message: str
    hint: str | None
    word: str
    """The word in the file that the diagnostic points at."""


class _BadValue(Exception):
    """A setting has an invalid value. The diagnostic points at `word`, or else at the setting's key."""

    def __init__(self, problem: str, hint: str | None = None, word: str | None = None) -> None:
        super().__init__(problem)
        self.hint = hint
        self.word = word


def _expect(is_valid: bool, what: str) -> None:
    if not is_valid:
        raise _BadValue(f"must be {what}")


def _check_flag(value: Any) -> None:
    _expect(isinstance(value, bool), "true or false")


def _check_amount(value: Any) -> None:
    _expect(type(value) in (int, float) and value > 0, "a number above 0")


def _check_text(value: Any) -> None:
    _expect(isinstance(value, str) and value != "" and "\0" not in value, "a string")


def _check_texts(value: Any) -> None:
    _expect(isinstance(value, list) and all(isinstance(each, str) for each in value), "a list of strings")


def _check_regex(value: Any) -> None:
    _check_text(value)
    try:
        re.compile(value)
    except (re.error, OverflowError, RecursionError) as error:
        raise _BadValue(f"is not a regular expression: {error}") from None


def _check_codes(value: Any) -> None:
    _check_texts(value)
    for code in value:
        if code not in code_table():
            raise _BadValue(f"names {code!r}, which is not a code", did_you_mean(code, code_table()), code)
        if code in _FIXED_CODES:
            raise _BadValue(f"names {code!r}, which is always an error", None, code)


def _check_severities(value: Any) -> None:
    _expect(isinstance(value, dict), 'a table, such as { constant-map = "warning" }')
    _check_codes(list(value))
    for code, severity in value.items():
        if severity not in _SEVERITIES:
            hint = did_you_mean(severity, _SEVERITIES)
            raise _BadValue(f"of {code} cannot be {severity!r}", hint, code)


def _check_patterns(value: Any) -> None:
    from horsemat._formats.texture_set.roles import check_patterns

    _expect(isinstance(value, dict), 'a table, such as { "*_farbe" = "albedo" }')
    try:
        check_patterns(value)
    except UsageError as error:
        raise _BadValue(f"are wrong: {error}") from None


def _check_overrides(value: Any) -> None:
    is_valid = isinstance(value, list) and all(isinstance(each, dict) and "paths" in each for each in value)
    _expect(is_valid, "a list of tables that each have paths, written as [[overrides]]")


_PATH_KEYS: dict[str, Callable[[Any], None]] = {
    "ignore": _check_codes,
    "severity": _check_severities,
    "max_texture_size": _check_amount,
    "max_material_mb": _check_amount,
    "power_of_two": _check_flag,
    "allowed_shaders": _check_texts,
    "name_pattern": _check_regex,
    "schema": _check_text,
}
_TOP_KEYS = _PATH_KEYS | {
    "max_library_mb": _check_amount,
    "strict": _check_flag,
    "overrides": _check_overrides,
    "patterns": _check_patterns,
}
_OVERRIDE_KEYS = _PATH_KEYS | {"paths": _check_texts}


def tidy_pattern(pattern: str) -> str:
    pattern = pattern.replace("\\", "/").removeprefix("./").strip("/")
    return "*" if pattern in ("", ".") else pattern


def matches_path(relative: str, pattern: str) -> bool:
    """Tell whether a pattern matches a file, or a folder that contains the file. "*" also matches slashes."""
    pattern = tidy_pattern(pattern)
    spellings = {pattern, pattern.replace("**/", "")}
    return any(fnmatchcase(relative, each + tail) for each in spellings for tail in ("", "/*"))


@dataclass(frozen=True, eq=False)
class Config:
    """One file of house rules. The default instance has no file and no rules."""

    file: str = ""
    table: Mapping[str, Any] = field(default_factory=dict)
    text: str = ""

    @property
    def folder(self) -> Path:
        return Path(self.file).parent

    def relative(self, path: StrPath) -> str:
        return relative_path(path, self.folder)

    def place_of(self, string: str) -> Place:
        """Find the position of a quoted string in the rules' file."""
        return _find_word(self.text, f'"{string}"') or _find_word(self.text, f"'{string}'")

    def settings(self, path: StrPath) -> dict[str, Any]:
        """Return the settings for one file. Later overrides win, but "severity" and "ignore" are merged into one."""
        overrides = self.table.get("overrides", [])
        relative = self.relative(path) if overrides else ""
        matching = [each for each in overrides if any(matches_path(relative, p) for p in each["paths"])]
        settings: dict[str, Any] = {"severity": {}}
        for table in (self.table, *matching):
            ignored = dict.fromkeys(table.get("ignore", ()), "ignore")
            settings |= {**table, "severity": settings["severity"] | table.get("severity", {}) | ignored}
        return settings


def _find_mistakes(table: Mapping[str, Any], keys: Mapping[str, Callable[[Any], None]]) -> Iterator[_Mistake]:
    """Check a table's settings. `keys` has the function that checks each known setting."""
    for key, value in table.items():
        if key not in keys:
            yield _Mistake(f"there is no setting {key!r} here", did_you_mean(key, keys), key)
            continue
        try:
            keys[key](value)
        except _BadValue as bad:
            yield _Mistake(f"{key} {bad}", bad.hint, bad.word or key)
            continue
        if key == "overrides":
            for override in value:
                yield from _find_mistakes(override, _OVERRIDE_KEYS)


def _find_word(text: str, word: str) -> Place:
    """Find the first occurrence of a word outside a comment."""
    found = re.search(rf"(?m)^[^#\n]*?(?<![\w-])({re.escape(word)})(?![\w-])", text)
    return place_of_offset(text, found.start(1)) if found else {}


def _parse(path: Path) -> tuple[str, Any]:
    """Return a file's text, and its table of horsemat settings."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    if path.stat().st_size > _MAX_FILE:
        raise ValueError(f"it is larger than the limit of {_MAX_FILE >> 20} MB")
    text = path.read_text("utf-8-sig")
    if path.name != "pyproject.toml":
        return text, tomllib.loads(text)
    if "horsemat" not in text:  # do not report syntax errors in an unrelated project's file
        return text, {}
    tools = tomllib.loads(text).get("tool")
    return text, tools.get("horsemat", {}) if isinstance(tools, dict) else {}


def _read(path: Path, diagnostics: list[Diagnostic]) -> Config | None:
    """Read a file's rules, or return None if it has none. A file with mistakes gives no rules at all."""
    file = display_path(path)
    try:
        text, table = _parse(path)
    except (OSError, ValueError, RecursionError) as error:
        cause = (
            "it is not UTF-8 text" if isinstance(error, UnicodeError) else getattr(error, "strerror", error)
        )
        found = re.search(r"at line (\d+), column (\d+)", str(cause))
        place: Place = {"line": int(found[1]), "column": int(found[2])} if found else {}
        diagnostics.append(diagnostic("invalid-config", file, f"cannot be read: {cause}", None, **place))
        return Config()
    mistakes = (
        list(itertools.islice(_find_mistakes(table, _TOP_KEYS), _MAX_MISTAKES))
        if isinstance(table, dict)
        else [_Mistake("must be a table", None, "horsemat")]
    )
    for message, hint, word in mistakes:
        diagnostics.append(diagnostic("invalid-config", file, message, hint, **_find_word(text, word)))
    if mistakes:
        return Config()
    return Config(str(path), table, text) if table else None


class Configs:
    """Finds each file's house rules: the `given` rules file, or else the nearest one in a folder above."""

    def __init__(self, given: StrPath | None = None, *, strict: bool = False) -> None:
        self.strict = strict
        """Whether warnings are errors in every file, whatever its rules say."""
        self.diagnostics: list[Diagnostic] = []
        self._given = (
            None if given is None else _read(Path(absolute(as_path(given))), self.diagnostics) or Config()
        )
        self._by_folder: dict[str, Config] = {}

    @property
    def is_given(self) -> bool:
        return self._given is not None

    @property
    def has_rules(self) -> bool:
        """Whether any of the files looked up so far has rules."""
        return any(each.table for each in ([self._given] if self._given else self._by_folder.values()))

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
        return self.of_folder(folder_part(file))

    def settings(self, file: str) -> dict[str, Any]:
        return self.of(file).settings(file)


def apply_severities(diagnostics: Iterable[Diagnostic], configs: Configs) -> Iterator[Diagnostic]:
    """Give each diagnostic the severity that its file's rules set, and drop the diagnostics that they ignore."""
    for each in diagnostics:
        severity = configs.settings(each.file)["severity"].get(each.code, each.severity)
        if severity == "warning" and (configs.strict or configs.of(each.file).table.get("strict")):
            severity = "error"
        if severity != "ignore":
            yield each if severity == each.severity else replace(each, severity=severity)
