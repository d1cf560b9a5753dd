"""Turning users' names into file names and identifiers that are valid on every system."""

from __future__ import annotations

import itertools
import os
import re
import unicodedata
from collections.abc import Iterable

_MAX_BYTES = 120  # this leaves room for a suffix and a number
_WINDOWS_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def _replace_unsafe(found: re.Match[str]) -> str:
    """Replace a run of characters that are not letters, but keep the combining marks of the letter before it."""
    is_after_letter = found.start() > 0 and found.string[found.start() - 1].isalpha()
    marks = "".join(itertools.takewhile(lambda each: unicodedata.category(each)[0] == "M", found[0]))
    kept = marks if is_after_letter else ""
    return kept if kept == found[0] else f"{kept}_"


def safe_filename(name: str, otherwise: str = "material") -> str:
    """Turn a name into a portable file name, which also needs no escaping in JSON, XML, MTL or USD."""
    name = re.sub(r"[^\w .()+,-]+", _replace_unsafe, unicodedata.normalize("NFC", name))
    name = re.sub(r"\.\.+", "_", name).encode()[:_MAX_BYTES].decode(errors="ignore").strip(" ._-")
    return f"_{name}" if _WINDOWS_DEVICES.match(name) else name or otherwise


def storable_name(name: str) -> str:
    """Change a file name only as much as this system requires. On Windows, for example, "C:" names a drive."""
    if os.name != "nt":
        return name
    name = re.sub(r'[<>:"|?*\0-\x1f\udc80-\udcff]|[. ]$', "_", name)
    return f"_{name}" if _WINDOWS_DEVICES.match(name) else name


def identifier(name: str) -> str:
    """Turn a name into a MaterialX or USD identifier."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"^(?=\d)", "M_", re.sub(r"\W+", "_", plain).strip("_")) or "material"


class UniqueNames:
    """Allocates names that are unique even when letter case is ignored."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._uses = dict.fromkeys(map(str.casefold, taken), 1)

    def reserve(self, names: Iterable[str]) -> None:
        """Mark names as taken."""
        for name in names:
            self._uses.setdefault(name.casefold(), 1)

    def claim(self, stem: str, suffix: str = "") -> str:
        """Return a name that is not taken, adding "-2", "-3" and so on to the stem if necessary."""
        name = stem + suffix
        first = name.casefold()
        while name.casefold() in self._uses:
            self._uses[first] += 1
            name = f"{stem}-{self._uses[first]}{suffix}"
        self._uses[name.casefold()] = 1
        return name
