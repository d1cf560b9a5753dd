"""What a document's paths are resolved against."""

from __future__ import annotations

import codecs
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
    """Return the one name of a text encoding, whichever of its aliases is given."""
    try:
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise UsageError(
            f"{encoding!r} is no text encoding; use a name such as cp1252, gbk or cp932"
        ) from None
    return codecs.lookup(encoding).name


@dataclass(frozen=True)
class LoadOptions:
    """A document's own path, if it has one, and the options that say how the files that it names are found."""

    path: Path | None = None
    root: Path | None = None
    include_paths: tuple[Path, ...] = ()
    missing_texture: MissingTexture = "error"
    boundary: Boundary | None = None
    """What a batch command may read. Without one, any file may be."""
    encoding: str | None = None
    """That of MTL and OBJ files and of the names in zip files, by Python's name for it. None stands for UTF-8."""

    @classmethod
    def from_arguments(
        cls,
        root: StrPath | None = None,
        include_paths: Iterable[StrPath] = (),
        missing_texture: MissingTexture = "error",
        encoding: str | None = None,
    ) -> LoadOptions:
        """Check a public function's arguments."""
        if root is not None and not is_folder(root):
            raise UsageError(f"the root {root} is not a folder")
        _native.choice("missing_texture", missing_texture)
        folders = tuple(as_path(each).absolute() for each in as_list(include_paths))
        codec = None if encoding is None else _codec_name(encoding)
        return cls(None, None if root is None else as_path(root), folders, missing_texture, encoding=codec)

    def at(self, path: StrPath | None) -> LoadOptions:
        """Return the same options for another document."""
        return replace(self, path=None if path is None else as_path(path))

    def lenient(self) -> LoadOptions:
        """Return the same options, but with a missing texture no longer an error."""
        return replace(self, missing_texture="magenta")

    def absolute(self) -> LoadOptions:
        """Return the same options for any working folder."""
        return replace(self, path=self.path and self.path.absolute(), root=self.root and self.root.absolute())

    def desc(self, report: _native.Handle | None, **fields: Any) -> _native.Struct:
        """Make an hm_load_desc. `fields` may also take the place of the path and the root."""
        return _native.Struct(
            "load_desc",
            include_paths=list(self.include_paths) or None,
            include_path_count=len(self.include_paths),
            missing_texture=_native.choice("missing_texture", self.missing_texture),
            report=report,
            boundary=self.boundary and self.boundary.handle,
            **{"path": self.path, "root": self.root, **fields},
        )
