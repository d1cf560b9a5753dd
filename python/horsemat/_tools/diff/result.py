"""The result of `hm.diff`."""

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


def _abbreviate(value: Any) -> str:
    text = "none" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_VALUE else text[:_MAX_VALUE] + "..."


@dataclass(frozen=True, kw_only=True)
class Detail:
    """One difference between two versions of a material.

    Attributes:
        what: The thing that changed, such as `"shader"`, `"parameters.albedo"` or `"states.cull_mode"`.
        old: Its earlier value. A texture or a shader file is given as its path.
        new: Its later value. If only a file's contents changed, this is the same path as `old`.
        through: The parent, texture or shader file in which the change was made, or `None` if it was made in the
            material itself.
    """

    what: str
    old: Any
    new: Any
    through: str | None

    def __str__(self) -> str:
        what = self.what.removeprefix("parameters.")
        if self.old == self.new:
            return printable(f"{what}: {self.through} has changed")
        through = f", through {self.through}" if self.through else ""
        return printable(f"{what}: {_abbreviate(self.old)} -> {_abbreviate(self.new)}{through}")


@dataclass(frozen=True, kw_only=True)
class Change:
    """A material that differs between two versions of a library.

    Attributes:
        key: The material's key in the new version, or in the old one if it was removed.
        kind: `"changed"`, `"added"`, `"removed"` or `"renamed"`; `"broken"` if the new version has errors; or
            `"mended"` if only the old version had errors.
        details: The individual differences of a changed material.
        visibility: The RMS colour difference (CIELAB delta E) over the material's pixels, where about 2 is just
            noticeable. It is `None` unless both versions were rendered.
        old_key: The material's key in the old version, if that is different.
        images: The contents of the WebP files that were rendered, under `"Before"`, `"After"` and `"Difference"`.
    """

    key: str
    kind: Literal["changed", "added", "removed", "renamed", "broken", "mended"]
    details: tuple[Detail, ...] = ()
    visibility: float | None = None
    old_key: str | None = None
    images: Mapping[str, bytes] = field(default_factory=dict, repr=False, compare=False)

    @property
    def _status(self) -> str:
        was = f", was {self.old_key}" if self.old_key else ""
        return self.kind + was + ("" if self.visibility is None else f", visibility {self.visibility:.1f}")

    def __str__(self) -> str:
        return "\n".join([printable(f"{self.key}: {self._status}"), *(f"  {each}" for each in self.details)])


class Origin(NamedTuple):
    """Where the two versions are: how to make their paths relative, and which files a page must not overwrite."""

    paths: RelativePaths
    files: frozenset[str] = frozenset()


@dataclass(frozen=True, repr=False, kw_only=True)
class Diff:
    """The differences between two versions of a library, as `diff` returns them.

    Printing it lists the changes. In Jupyter, it displays the before, after and difference images.

    Attributes:
        changes: The materials that differ, with the most visible change first.
        unchanged: The number of materials that are the same in both versions.
        diagnostics: The errors in the new version.
        threshold: The threshold that was passed to `diff`, or `None`.

    Example:
        ```python
        for change in hm.diff("old/", "new/").changes:
            print(change.key, change.kind, change.visibility)
        ```
    """

    changes: tuple[Change, ...]
    unchanged: int
    diagnostics: tuple[Diagnostic, ...]
    threshold: float | None
    _origin: Origin = field(default_factory=lambda: Origin(RelativePaths([])), compare=False)

    def _portable_diagnostics(self) -> list[Diagnostic]:
        return list(map(self._origin.paths.diagnostic, self.diagnostics))

    def _fails(self, change: Change) -> bool:
        return self.threshold is not None and (
            change.kind == "removed" or (change.visibility or 0) > self.threshold
        )

    @property
    def ok(self) -> bool:
        """Whether the new version has no errors, and no change fails the threshold."""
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
        """Return the data that `horsemat diff --format json` prints. Its paths are relative to the sources."""
        changes = [
            {key: getattr(each, key) for key in ("key", "kind", "visibility", "old_key")}
            | {"past_threshold": self._fails(each), "details": [asdict(detail) for detail in each.details]}
            for each in self.changes
        ]
        return {
            "version": 1,
            "summary": self._counts() | {"threshold": self.threshold, "ok": self.ok},
            "changes": changes,
            "diagnostics": [each.to_dict() for each in self._portable_diagnostics()],
        }

    def save(self, path: StrPath, *, force: bool = False) -> Path:
        """Write the changes and their images as one self-contained HTML page.

        Args:
            path: A file that ends in `.html`, or a folder in which to write `index.html`.
            force: Overwrite a file that horsemat did not write. Sources are never overwritten.

        Returns:
            The path of the page.

        Raises:
            InputError: The page cannot be written, or another file is in its place.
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
                each._status,
                self._fails(each) or each.kind == "broken",
                list(map(str, each.details)),
                each.images,
            )
            for each in self.changes
        ]
        return diff_html(self._summary(), self._portable_diagnostics(), articles)

    def __str__(self) -> str:
        return "\n".join([*map(str, self.changes), *map(str, self.diagnostics), self._summary()])

    def __repr__(self) -> str:
        return f"<Diff: {self._summary()}>"
