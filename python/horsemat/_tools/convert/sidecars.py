"""Comparing and merging sidecars: the .import and .meta files that Godot and Unity rewrite.

An editor rewrites a sidecar in its own layout, with every setting that it knows. So only the settings that horsemat
wrote are compared, and their values are replaced in place.
"""

from __future__ import annotations

from collections.abc import Mapping

from horsemat._formats.registry import TARGETS

_KINDS = {each.sidecars.suffix: each.sidecars for each in TARGETS.values() if each.sidecars}

SUFFIXES = tuple(_KINDS)


def _is_same(first: str, second: str) -> bool:
    """Compare two settings, as numbers if both are numbers."""
    try:
        return float(first) == float(second)
    except ValueError:
        return first == second


class Sidecar:
    """The text of one sidecar, and the settings in it."""

    def __init__(self, relpath: str, contents: bytes) -> None:
        self._text = contents.decode(errors="surrogateescape")
        self._spans = dict(_KINDS[relpath[relpath.rindex(".") :]].find_settings(self._text))
        self.settings = {key: self._text[span] for key, span in self._spans.items()}

    def changed_from(self, settings: Mapping[str, str]) -> list[str]:
        """List the given settings that have a different value here. One that the editor dropped is not a change."""
        return [key for key, value in settings.items() if not _is_same(self.settings.get(key, value), value)]

    def with_settings(self, settings: Mapping[str, str]) -> bytes:
        """Return the file's contents with new values for some of its existing settings."""
        text = self._text
        for key in sorted(settings, key=lambda key: self._spans[key].start, reverse=True):
            span = self._spans[key]
            text = text[: span.start] + settings[key] + text[span.stop :]
        return text.encode(errors="surrogateescape")
