"""Where a document came from, and handing documents to the C library."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from . import _document, _native
from ._errors import InputError, UsageError
from ._files import StrPath, as_path, as_several, is_folder
from ._report import Diagnostic

MissingTexture = Literal["error", "magenta"]


@dataclass(frozen=True)
class Origin:
    """What a document's paths are resolved against."""

    path: Path | None = None
    root: Path | None = None
    include_paths: tuple[Path, ...] = ()
    missing_texture: MissingTexture = "error"

    @classmethod
    def of(
        cls,
        path: StrPath,
        root: StrPath | None,
        include_paths: Iterable[StrPath],
        missing_texture: MissingTexture,
    ) -> Origin:
        folders = tuple(as_path(each).absolute() for each in as_several(include_paths))
        if root is not None and not is_folder(root):
            raise UsageError(f"the root {root} is not a folder")
        return cls(as_path(path), None if root is None else as_path(root), folders, missing_texture)

    @property
    def is_foreign(self) -> bool:
        """Whether it is to be imported: a file of another format, or a folder with those and no material file."""
        from ._convert.sources import is_foreign

        return self.path is not None and self.path.suffix != ".json" and is_foreign(self.path)

    def absolute(self) -> Origin:
        """The same, wherever the working folder moves to."""
        return replace(self, path=self.path and self.path.absolute(), root=self.root and self.root.absolute())

    def desc(self, report: _native.Handle | None, text: str | None = None) -> _native.Struct:
        return _native.Struct(
            "load_desc",
            path=self.path,
            text=text,
            root=self.root,
            include_paths=list(self.include_paths),
            include_path_count=len(self.include_paths),
            missing_texture=_native.choice("missing_texture", self.missing_texture),
            report=report,
        )

    def submit(
        self, document: Mapping[str, Any], call: Callable[[_native.Struct], Any], about: Iterable[str] = ()
    ) -> Any:
        """Gives C a document that Python made, whose line numbers would mean nothing to the user.

        Warnings about the parameters named in `about` become Python warnings.
        """
        found: list[Diagnostic] = []
        try:
            with _native.reporting(found) as report:
                result = call(self.desc(report, _document.to_text(document)))
        except InputError:
            own = (str(self.path), "<material>", "<overrides>")
            found = [
                replace(d, file="", line=None, column=None, source_line=None) if d.file in own else d
                for d in found
            ]
            kind = InputError if all(d.file for d in found) else UsageError
            raise kind("\n".join(str(d) for d in found if d.severity == "error"), found) from None
        for each in found:
            if (each.pointer or "").startswith(tuple(f"/parameters/{name}/" for name in about)):
                warnings.warn(each.message + (f"; {each.hint}" if each.hint else ""), stacklevel=4)
        return result
