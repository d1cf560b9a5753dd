"""The exceptions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._report import Diagnostic


class Error(Exception):
    """The base of every horsemat exception. `diagnostics` holds the coded problems behind it, if any."""

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return str(self.args[0])


class InputError(Error):
    """A material, shader or image has errors, or a file cannot be read or written."""


class UsageError(Error, ValueError):
    """An argument is not one that the function takes."""


class NotFoundError(Error, KeyError):
    """A library has no such material, or a shader no such parameter."""


class DeviceError(Error):
    """No graphics device can be had, or the driver has failed."""


def require_known(
    what: str, given: Iterable[str], names: Iterable[str], kind: type[Error] = UsageError
) -> None:
    names = list(names)
    if unknown := [each for each in given if each not in names]:
        raise kind(f"there is no {what} {unknown[0]!r}; {did_you_mean(unknown[0], names)}")


def did_you_mean(written: object, names: Iterable[str]) -> str:
    """The end of a message about a name that is not one of `names`."""
    import difflib

    known = {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(str(written).lower(), known, n=1)
    return (
        f"did you mean {known[nearest[0]]!r}?" if nearest else "use " + ", ".join(map(repr, known.values()))
    )
