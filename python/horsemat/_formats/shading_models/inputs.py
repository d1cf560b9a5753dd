"""The inputs of a network's surface shader, as the shading models read them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable

from horsemat._formats.notes import Note
from horsemat._formats.surface import Surface
from horsemat._formats.value import Value


def uv_set_named(name: object) -> int:
    """Return the UV set, 0 or 1, that a primvar's name conventionally means."""
    return int(str(name) in ("st1", "st_1", "uv1", "UV1", "UVMap_001", "map2"))


class Unsupported(Exception):
    """A part of a network has no equivalent. The message names that part."""


class NeedsShader(Exception):
    """A network does not fold to numbers and plain maps."""


class Inputs:
    """A shader's inputs, by name. It tracks which are read, so that authored inputs that go unused can be reported."""

    def __init__(
        self,
        given: Iterable[str],
        evaluate: Callable[[str], Value],
        default: Callable[[str], Value],
        note: Note,
    ) -> None:
        self._unread = dict.fromkeys(given)
        self._given = set(self._unread)
        self._evaluate = functools.cache(evaluate)
        self._default = default
        self.note = note

    def __contains__(self, name: str) -> bool:
        return name in self._given

    def __getitem__(self, name: str) -> Value:
        self._unread.pop(name, None)
        try:
            return self._evaluate(name) if name in self else self._default(name)
        except Unsupported as what:
            self._given.remove(name)
            self.note(
                "dropped-feature",
                f"{name} comes from {what}, and is left at its default",
                "bake it to a texture",
            )
            return self._default(name)

    def copy(self, surface: Surface, **names: str) -> None:
        """Set a surface's parameters from inputs, given as parameter=input."""
        surface.set_all(**{parameter: self[name] for parameter, name in names.items()})

    def ignore(self, *prefixes: str) -> None:
        """Mark the inputs with these name prefixes as read, because they have no effect in the source either."""
        self._unread = {name: None for name in self._unread if not name.startswith(prefixes)}

    def is_default(self, name: str) -> bool:
        return self[name].equals(*self._default(name).numbers)

    def is_enabled(self, switch: str, *prefixes: str) -> bool:
        """Tell whether a layer's weight, the input `switch`, is not zero.

        If it is zero, the inputs that start with `prefixes`, or by default with `switch`, are marked as read.
        """
        if self[switch].equals(0):
            self.ignore(*prefixes or [switch])
            return False
        return True

    def dropped(self) -> list[str]:
        """List the inputs that were never read, and differ from their defaults."""

        def matters(name: str) -> bool:
            try:
                return not self._evaluate(name).equals(*self._default(name).numbers)
            except (Unsupported, NeedsShader):
                return True

        return list(filter(matters, self._unread))
