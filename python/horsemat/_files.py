"""Paths, and reading and writing files safely."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from ._errors import InputError, UsageError

StrPath: TypeAlias = str | os.PathLike[str]


def as_path(value: object) -> Path:
    if (
        not isinstance(value, str | os.PathLike)
        or not isinstance(text := os.fspath(value), str)
        or not text
        or "\0" in text
    ):
        raise UsageError(f"expected a path, not {value!r}")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path's own raises on an unknown user)


def as_several(given: Any) -> list[Any]:
    """For an argument that takes one thing or several. Text is one, and None is none."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return list(given) if is_several else [] if given is None else [given]


def is_folder(path: StrPath) -> bool:
    return os.path.isdir(as_path(path))  # noqa: PTH112 (Path's own raises on a name that is too long)


def absolute(path: StrPath) -> str:
    """Without ".." steps, so that it serves as a key."""
    return os.path.abspath(path)  # noqa: PTH100 (Path's own keeps them)


def is_inside(path: StrPath, folder: StrPath) -> bool:
    return absolute(path).startswith(absolute(folder).rstrip(os.sep) + os.sep)


def shown(path: StrPath) -> str:
    """As messages give it: relative, if it is under the working folder."""
    return os.fspath(path).removeprefix(os.path.join(os.getcwd(), ""))  # noqa: PTH109, PTH118 (called for each file)


def each_file_under(folder: Path, suffixes: Container[str]) -> Iterator[Path]:
    """But for hidden ones. `suffixes` are in lower case."""
    for here, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        wanted = (name for name in names if name[0] != "." and name[name.rfind(".") :].lower() in suffixes)
        yield from (Path(here, name) for name in wanted)


def files_under(folder: Path, suffixes: Container[str]) -> list[Path]:
    return sorted(each_file_under(folder, suffixes))


def stamp_of(path: StrPath) -> tuple[int, ...]:
    """It changes when the file does. Empty if there is none."""
    try:
        facts = os.stat(path)  # noqa: PTH116 (called for each file)
    except (OSError, ValueError):
        return ()
    return facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino


def content_hash(path: StrPath) -> str:
    import hashlib

    digest = hashlib.sha256()
    try:
        with Path(path).open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError as error:
        raise InputError(f"cannot read {shown(path)}: {error.strerror}") from None
    return digest.hexdigest()


def read_ends(path: str, start: int, size: int) -> tuple[bytes, bytes]:
    """`size` bytes from `start`, and the last as many. Both are empty if it cannot be read."""
    try:
        file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a named pipe must not block us
        try:
            return os.pread(file, size, start), os.pread(file, size, max(os.fstat(file).st_size - size, 0))
        finally:
            os.close(file)
    except (OSError, ValueError):
        return b"", b""


def _mode_to_keep(target: Path, is_source: bool) -> int | None:
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(0, "it is a folder" if stat.S_ISDIR(mode) else "it is not a regular file")
    # As Perforce leaves what is not checked out.
    if is_source and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError(0, "it is read-only")
    return mode


def write_atomically(path: Path, data: bytes, *, is_source: bool = False) -> None:
    """Readers see the old file or the new one, never a part. It writes through a link, not over it.

    A source cannot be made again. So it survives a loss of power too, and is left alone if it is read-only.
    """
    target = Path(os.path.realpath(path)) if os.path.islink(path) else path  # noqa: PTH114 (never raises)
    draft = target.parent / f".{os.urandom(6).hex()}.hmpart"
    try:
        mode = _mode_to_keep(target, is_source)
        if not os.path.isdir(target.parent):  # noqa: PTH112
            target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if mode is not None:
                with contextlib.suppress(OSError):  # not every file system has modes
                    draft.chmod(mode)
            file.write(data)
            if is_source:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            is_blocked = isinstance(error, FileExistsError | NotADirectoryError)
            cause = "a file is where its folder would be" if is_blocked else error.strerror
            raise InputError(f"cannot write {path}: {cause}") from error
        raise
