"""The exceptions, and helpers for their messages."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable

from .diagnostic import Diagnostic, errors_in


class Error(Exception):
    """The base class of every horsemat exception.

    Attributes:
        diagnostics (tuple[Diagnostic, ...]): The problems that caused the exception. It is empty if the cause has no
            diagnostic code.

    Example:
        ```python
        import horsemat as hm

        try:
            hm.load("absent.material.json")
        except hm.Error as error:
            print([problem.code for problem in error.diagnostics])
        ```
    """

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return str(self.args[0])


class InputError(Error):
    """A material, shader or image has errors, or a file cannot be read or written."""


class UnsupportedInput(InputError):
    """A file may be valid, but is of a kind that horsemat does not read."""


class UsageError(Error, ValueError):
    """An argument has a value that the function does not accept. This is also a `ValueError`."""


class NotFoundError(Error, KeyError):
    """A library has no such material, or a shader has no such parameter. This is also a `KeyError`."""


class DeviceError(Error):
    """No graphics device could be opened, or the driver failed."""


def input_error(diagnostics: Iterable[Diagnostic]) -> InputError:
    """Make an InputError that carries these diagnostics. Its message lists the errors among them."""
    listed = list(diagnostics)
    return InputError("\n".join(map(str, errors_in(listed) or listed)), listed)


def warn(message: str) -> None:
    """Issue a warning that points at the user's code, however deep in the package it arises."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("horsemat."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def require_known(
    what: str, given: Iterable[str], names: Iterable[str], kind: type[Error] = UsageError
) -> None:
    """Raise an exception of class `kind` for the first name in `given` that is not in `names`."""
    names = list(names)
    if unknown := [each for each in given if each not in names]:
        raise kind(f"there is no {what} {unknown[0]!r}; {did_you_mean(unknown[0], names)}")


def nearest_name(written: object, names: Iterable[str], likeness: float = 0.6) -> str | None:
    """Find the name that a misspelt one most likely means. `likeness` is the minimum similarity, from 0 to 1."""
    import difflib

    known = {name.lower(): name for name in names}
    matches = difflib.get_close_matches(str(written).lower(), known, n=1, cutoff=likeness)
    return known[matches[0]] if matches else None


def did_you_mean(written: object, names: Iterable[str]) -> str:
    """Write the end of a message about an unknown name: suggest the nearest of `names`, or else list them all."""
    names = list(names)
    nearest = nearest_name(written, names)
    return f"did you mean {nearest!r}?" if nearest else "use " + ", ".join(map(repr, names))
