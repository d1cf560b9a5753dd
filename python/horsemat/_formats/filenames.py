"""File names that are safe on every system, made from whatever users called things."""

from __future__ import annotations

import itertools
import os
import re
import unicodedata
from collections.abc import Iterable

_LONGEST = 120  # bytes, which leaves room for a suffix and a number
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def _replace_unsafe(found: re.Match[str]) -> str:
    """Replace a run of characters that are not letters, but keep the combining marks of the letter before it."""
    is_after_letter = found.start() > 0 and found.string[found.start() - 1].isalpha()
    marks = "".join(itertools.takewhile(lambda each: unicodedata.category(each)[0] == "M", found[0]))
    kept = marks if is_after_letter else ""
    return kept if kept == found[0] else f"{kept}_"


def safe_filename(name: str, otherwise: str = "material") -> str:
    """Make one step of a path from a name. The result also needs no quoting in JSON, XML, MTL or USD."""
    name = re.sub(r"[^\w .()+,-]+", _replace_unsafe, unicodedata.normalize("NFC", name))
    name = re.sub(r"\.\.+", "_", name).encode()[:_LONGEST].decode(errors="ignore").strip(" ._-")
    return f"_{name}" if _DEVICES.match(name) else name or otherwise


def storable_name(name: str) -> str:
    """Change one step of a path only as far as this system needs. On Windows, "C:" would start another path."""
    if os.name != "nt":
        return name
    name = re.sub(r'[<>:"|?*\0-\x1f\udc80-\udcff]|[. ]$', "_", name)
    return f"_{name}" if _DEVICES.match(name) else name


def identifier(name: str) -> str:
    """Make a name for MaterialX or USD."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"^(?=\d)", "M_", re.sub(r"\W+", "_", plain).strip("_")) or "material"


class UniqueNames:
    """Hands out names that differ by more than letter case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._uses = dict.fromkeys(map(str.casefold, taken), 1)

    def reserve(self, names: Iterable[str]) -> None:
        """Keep these names from being handed out."""
        for name in names:
            self._uses.setdefault(name.casefold(), 1)

    def claim(self, stem: str, suffix: str = "") -> str:
        """Return a name that is not taken, with "-2", "-3" and so on after its stem if need be."""
        name = stem + suffix
        first = name.casefold()
        while name.casefold() in self._uses:
            self._uses[first] += 1
            name = f"{stem}-{self._uses[first]}{suffix}"
        self._uses[name.casefold()] = 1
        return name
