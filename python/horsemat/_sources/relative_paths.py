"""Rewriting paths for outputs that get shared, such as galleries and tables, so that they reveal no local folders."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.files import StrPath, absolute, display_path, folders_above, forward_slashes, is_folder

_ABSOLUTE = re.compile(r"~?[/\\]|[A-Za-z]:[/\\]|file:")
_DRIVE = re.compile(r"(^|/)[A-Za-z]:[/\\]")  # a Windows path that was joined to the source's folder
_ALLOW = '--allow "'
# The parts of a message that may be paths. Each is tried only from its start, so a search takes linear time.
_CANDIDATE = (
    r"""(?<=--allow ")[^\n]+(?=")"""  # the path that ends a hint
    r"""|(?<=")[^"\n/\\]*[/\\][^"\n]*(?=")"""  # a quoted string; in an MTL file, a backslash escapes nothing
    r"""|(?<![^\s"'()<>@,;=])(?:{known})?[^\s"'()<>@,;=]*[/\\][^\s"'()<>@,;]*"""  # a word with a slash in it
)


class RelativePaths:
    """Rewrites a path relative to the source that contains it. A path outside every source becomes ".../NAME".

    Relative paths are resolved against the working folder at the time that this object was created.
    """

    def __init__(self, sources: Iterable[Path]) -> None:
        given = dict.fromkeys(str(each if is_folder(each) else each.parent) for each in sources)
        self._folders = {spell(each) for each in given for spell in (absolute, os.path.realpath)}
        self._working_folder = Path.cwd()
        self._home = os.path.expanduser("~")  # noqa: PTH111 (Path's own raises if there is none)
        # A path that contains a space looks like several words, unless it starts with one of these known forms.
        spellings = set(map(forward_slashes, (*given, *self._folders, *map(display_path, self._folders))))
        self._prefixes = tuple(f"{each}/" for each in spellings if "/" in each.strip("/"))
        above = (above for each in self._folders for above in folders_above(each))
        known = {*spellings, *map(forward_slashes, (self._home, *above))}
        spaced = sorted((each for each in known if "/" in each and " " in each), key=len, reverse=True)
        patterns = (re.escape(each).replace("/", r"[/\\]") for each in spaced)
        self._candidate = re.compile(_CANDIDATE.format(known="|".join(patterns)))

    def _inside(self, given: StrPath) -> str | None:
        """Return a path relative to the source that contains it, or None if it is outside every source."""
        path = absolute(self._working_folder / given)
        if path in self._folders:
            return "."
        folder = next((each for each in folders_above(path) if each in self._folders), None)
        return None if folder is None else forward_slashes(path[len(folder) :]).lstrip("/")

    def _outside(self, path: str) -> str:
        """Hide a path's folders. The home folder's name is hidden too, since it is usually the user's name."""
        name = re.split(r"[/\\]", path.rstrip("/\\"))[-1]
        return "~" if name == Path(self._home).name else f".../{name}"

    def file(self, path: StrPath) -> str:
        """Rewrite a file's path. The label of a material in memory, such as "<gold>", is left unchanged."""
        path = os.fspath(path)
        if not path or (path.startswith("<") and path.endswith(">")):
            return path
        inside = self._inside(path)
        return inside if inside and not _DRIVE.search(inside) else self._outside(path)

    def _in_text(self, written: str, folder: str) -> str:
        """Rewrite a string from a message about a file in `folder`, if it is a path that reveals local folders."""
        steps = re.split(r"[/\\]", written)
        if not any(steps):
            return written
        if _ABSOLUTE.match(written):
            return self.file(written) if Path(written).is_absolute() else self._outside(written)
        if f"{forward_slashes(written)}/".startswith(self._prefixes):
            return self.file(written)
        leaves = ".." in steps and self._inside(Path(folder, *steps)) is None
        return self._outside(written) if leaves or Path(self._home).name in steps[:-1] else written

    def text(self, text: str, file: str) -> str:
        """Rewrite the paths in a message about a file."""
        folder = str(Path(file).parent)

        def rewrite(match: re.Match[str]) -> str:
            written = match[0]
            if text.endswith(_ALLOW, 0, match.start()):
                return self.file(written)
            is_path = (
                " " not in written
                or _ABSOLUTE.match(written)
                or f"{forward_slashes(written)}/".startswith(("..", *self._prefixes))
            )
            if is_path:
                return self._in_text(written, folder)
            return " ".join(self._in_text(word, folder) for word in written.split(" "))

        return self._candidate.sub(rewrite, text)

    def diagnostic(self, each: Diagnostic) -> Diagnostic:
        """Rewrite a diagnostic's paths. Its source line is dropped if that contains a path to hide."""
        line = each.source_line
        return replace(
            each,
            file=self.file(each.file),
            message=self.text(each.message, each.file),
            hint=each.hint and self.text(each.hint, each.file),
            source_line=line if line and self.text(line, each.file) == line else None,
        )
