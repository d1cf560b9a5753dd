"""What a comparison found."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.files import StrPath, as_path, is_folder
from horsemat._base.text import printable
from horsemat._sources.relative_paths import RelativePaths
from horsemat._tools.page import PAGE_SUFFIXES, require_our_page, save_page

from .page import Article, diff_html

_MAX_VALUE = 80
_KINDS = ("changed", "added", "removed", "renamed", "broken", "mended")


def _brief(value: Any) -> str:
    text = "none" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_VALUE else text[:_MAX_VALUE] + "..."


@dataclass(frozen=True, kw_only=True)
class Detail:
    """One difference. `through` is the parent, texture or shader file in which it was made, if not the material."""

    what: str
    old: Any
    new: Any
    through: str | None

    def __str__(self) -> str:
        what = self.what.removeprefix("parameters.")
        if self.old == self.new:
            return printable(f"{what}: {self.through} has changed")
        through = f", through {self.through}" if self.through else ""
        return printable(f"{what}: {_brief(self.old)} -> {_brief(self.new)}{through}")


@dataclass(frozen=True, kw_only=True)
class Change:
    """A material that differs. `visibility` is the RMS of CIELAB delta E over it, where 2 is just noticeable."""

    key: str
    kind: Literal["changed", "added", "removed", "renamed", "broken", "mended"]
    details: tuple[Detail, ...] = ()
    visibility: float | None = None
    old_key: str | None = None
    images: Mapping[str, bytes] = field(default_factory=dict, repr=False, compare=False)
    """WebP files of it, as "Before", "After" and "Difference", where they were drawn."""

    @property
    def _verdict(self) -> str:
        was = f", was {self.old_key}" if self.old_key else ""
        return self.kind + was + ("" if self.visibility is None else f", visibility {self.visibility:.1f}")

    def __str__(self) -> str:
        return "\n".join([printable(f"{self.key}: {self._verdict}"), *(f"  {each}" for each in self.details)])


class Origin(NamedTuple):
    """Where the two sides lie: how to spell their paths for others, and which of their files a page must spare."""

    paths: RelativePaths
    files: frozenset[str] = frozenset()


@dataclass(frozen=True, repr=False, kw_only=True)
class Diff:
    """The `changes`, the most visible first, and the errors of the new side. It shows as images in Jupyter.

    >>> for change in hm.diff("old/", "new/").changes:
    ...     print(change.key, change.visibility)
    """

    changes: tuple[Change, ...]
    unchanged: int
    diagnostics: tuple[Diagnostic, ...]
    threshold: float | None
    _origin: Origin = field(default_factory=lambda: Origin(RelativePaths([])), compare=False)

    def _shared_diagnostics(self) -> list[Diagnostic]:
        return list(map(self._origin.paths.diagnostic, self.diagnostics))

    def _fails(self, change: Change) -> bool:
        return self.threshold is not None and (
            change.kind == "removed" or (change.visibility or 0) > self.threshold
        )

    @property
    def ok(self) -> bool:
        """Whether the new side has no error, and nothing is past the threshold."""
        return not self.diagnostics and not any(map(self._fails, self.changes))

    def _counts(self) -> dict[str, int]:
        counts = Counter(str(each.kind) for each in self.changes)
        return {kind: counts[kind] for kind in _KINDS} | {"unchanged": self.unchanged}

    def _summary(self) -> str:
        counts = ", ".join(
            f"{count} {kind}" for kind, count in self._counts().items() if count or kind == "changed"
        )
        failing = sum(map(self._fails, self.changes))
        return counts + (
            "" if self.threshold is None else f"; {failing} past the threshold of {self.threshold:g}"
        )

    def to_dict(self) -> dict[str, Any]:
        """Return what `--format json` prints. Its paths start at the sources, as the page's do."""
        changes = [
            {key: getattr(each, key) for key in ("key", "kind", "visibility", "old_key")}
            | {"past_threshold": self._fails(each), "details": [asdict(detail) for detail in each.details]}
            for each in self.changes
        ]
        return {
            "version": 1,
            "summary": self._counts() | {"threshold": self.threshold, "ok": self.ok},
            "changes": changes,
            "diagnostics": [each.to_dict() for each in self._shared_diagnostics()],
        }

    def save(self, path: StrPath, *, force: bool = False) -> Path:
        """Write one self-contained page: `path` if it ends in .html, else index.html in that folder.

        A file that horsemat did not write is overwritten only with `force`, and a source never.
        """
        path = as_path(path)
        path = path if path.suffix.lower() in PAGE_SUFFIXES and not is_folder(path) else path / "index.html"
        require_our_page(path, force, self._origin.files)
        save_page(path, "Material changes", self._repr_html_(), force=force)
        return path

    def _repr_html_(self) -> str:
        articles = [
            Article(
                each.key,
                each._verdict,
                self._fails(each) or each.kind == "broken",
                list(map(str, each.details)),
                each.images,
            )
            for each in self.changes
        ]
        return diff_html(self._summary(), self._shared_diagnostics(), articles)

    def __str__(self) -> str:
        return "\n".join([*map(str, self.changes), *map(str, self.diagnostics), self._summary()])

    def __repr__(self) -> str:
        return f"<Diff: {self._summary()}>"
