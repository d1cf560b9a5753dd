"""The options that control how a document's paths are resolved."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from horsemat import _native
from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, as_list, as_path, is_folder

from .boundary import Boundary

MissingTexture = Literal["error", "magenta"]


def _codec_name(encoding: str) -> str:
    """Check a text encoding, and return its canonical name."""
    try:
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise UsageError(
            f"{encoding!r} is not a text encoding; use a name such as cp1252, gbk or cp932"
        ) from None
    return codecs.lookup(encoding).name


def allowed_paths(allow: StrPath | Iterable[StrPath]) -> tuple[Path, ...]:
    """Check an `allow` argument, and return its paths as absolute ones."""
    paths = tuple(map(as_path, as_list(allow)))
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise UsageError(f"cannot allow {path}: there is no such folder")
    return tuple(path.absolute() for path in paths)


@dataclass(frozen=True)
class LoadOptions:
    """A document's path, if it has one, and the options for finding the files that it refers to."""

    path: Path | None = None
    root: Path | None = None
    include_paths: tuple[Path, ...] = ()
    missing_texture: MissingTexture = "error"
    boundary: Boundary | None = None
    """The files that may be read. With None, a material file may read any file."""
    encoding: str | None = None
    """The encoding of MTL and OBJ files, and of file names in zip files. None means UTF-8."""
    allow: tuple[Path, ...] = ()
    """Folders outside the document's own that a boundary around it must contain."""

    @classmethod
    def from_arguments(
        cls,
        root: StrPath | None = None,
        include_paths: Iterable[StrPath] = (),
        missing_texture: MissingTexture = "error",
        encoding: str | None = None,
        allow: StrPath | Iterable[StrPath] = (),
    ) -> LoadOptions:
        """Check a public function's arguments."""
        if root is not None and not is_folder(root):
            raise UsageError(f"the root {root} is not a folder")
        _native.choice("missing_texture", missing_texture)
        folders = tuple(as_path(each).absolute() for each in as_list(include_paths))
        codec = None if encoding is None else _codec_name(encoding)
        return cls(
            root=None if root is None else as_path(root),
            include_paths=folders,
            missing_texture=missing_texture,
            encoding=codec,
            allow=allowed_paths(allow),
        )

    def at(self, path: StrPath | None) -> LoadOptions:
        """Return the same options for another document."""
        return replace(self, path=None if path is None else as_path(path))

    def lenient(self) -> LoadOptions:
        """Return the same options, but with a missing texture no longer an error."""
        return replace(self, missing_texture="magenta")

    def absolute(self) -> LoadOptions:
        """Return the same options with absolute paths, so that they survive a change of working folder."""
        return replace(self, path=self.path and self.path.absolute(), root=self.root and self.root.absolute())

    def desc(self, report: _native.Handle | None, **fields: Any) -> _native.Struct:
        """Make an hm_load_desc. `fields` may override the path and the root."""
        return _native.Struct(
            "load_desc",
            include_paths=list(self.include_paths) or None,
            include_path_count=len(self.include_paths),
            missing_texture=_native.choice("missing_texture", self.missing_texture),
            report=report,
            boundary=self.boundary and self.boundary.handle,
            **{"path": self.path, "root": self.root, **fields},
        )
