"""How readers and writers say what they dropped, approximated or guessed."""

from __future__ import annotations

from typing import Protocol

from horsemat._report.codes import Code

LOSS_CODES = ("dropped-feature", "approximated", "guessed")
"""These codes describe how horsemat interpreted a source. They are not faults of the source."""


class Note(Protocol):
    """Reports something about the material that is being read or written."""

    def __call__(self, code: Code, message: str, hint: str | None = None, /) -> None: ...


def once(note: Note) -> Note:
    """Wrap a Note so that repeated messages are reported only once."""
    seen: set[str] = set()

    def note_once(code: Code, message: str, hint: str | None = None, /) -> None:
        if message not in seen:
            seen.add(message)
            note(code, message, hint)

    return note_once
