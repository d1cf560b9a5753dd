"""Paths, and reading and writing files safely."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
import time
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from .errors import InputError, UsageError

StrPath: TypeAlias = str | os.PathLike[str]
Stamp: TypeAlias = tuple[int, ...]

_BINARY = getattr(os, "O_BINARY", 0)
_NO_WAITING = getattr(os, "O_NONBLOCK", 0)
_LONGEST_RETRY_SECONDS = 0.512


def as_path(value: object) -> Path:
    """Check an argument that is a path, and expand a leading "~"."""
    if (
        not isinstance(value, str | os.PathLike)
        or not isinstance(text := os.fspath(value), str)
        or not text
        or "\0" in text
    ):
        raise UsageError(f"expected a path, not {value!r}")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path's own raises on an unknown user)


def as_list(given: Any) -> list[Any]:
    """Read an argument that takes one thing or several. Text is one thing, and None is none."""
    if given is None:
        return []
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return list(given) if is_several else [given]


def is_folder(path: StrPath) -> bool:
    return os.path.isdir(as_path(path))  # noqa: PTH112 (Path's own raises on a name that is too long)


def absolute(path: StrPath) -> str:
    """Make a path absolute and free of ".." steps, so that it serves as a key."""
    return os.path.abspath(path)  # noqa: PTH100 (Path's own keeps them)


def tidy_path(path: StrPath) -> str:
    """Make a path absolute and free of ".." steps, but still name the same file, even where a step follows a link."""
    plain = absolute(path)
    if ".." not in os.fspath(path) or os.path.realpath(plain) == os.path.realpath(path):
        return plain
    return os.path.realpath(path)


def is_inside(path: StrPath, folder: StrPath) -> bool:
    """Tell whether a path lies under a folder, by their text alone."""
    inner, outer = (os.path.normcase(absolute(each)) for each in (path, folder))
    return inner.startswith(outer.rstrip(os.sep) + os.sep)


def forward_slashes(path: StrPath) -> str:
    """Spell a path as reports and records do on every system. Only the keys that `absolute` makes keep the system's."""
    return os.fspath(path).replace(os.sep, "/")


def relative_path(path: StrPath, start: StrPath = ".") -> str:
    """Spell the way from a folder to a path, with forward slashes. To another drive, that is the absolute path."""
    try:
        way = os.path.relpath(path, start)
    except ValueError:
        way = absolute(path)
    return forward_slashes(way)


def folder_part(path: str) -> str:
    """Return a path up to and with its last separator. It is quicker than Path, for long lists of files."""
    return path[: max(path.rfind("/"), path.rfind(os.sep)) + 1]


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that hold an absolute path, the nearest first."""
    while (folder := os.path.dirname(path)) != path:  # noqa: PTH120 (called for each file)
        yield (path := folder)


def display_path(path: StrPath) -> str:
    """Spell a path as messages do: relative, if it is under the working folder."""
    here = os.path.join(os.getcwd(), "")  # noqa: PTH109, PTH118 (called for each file)
    return forward_slashes(path).removeprefix(forward_slashes(here))


def names_in(folder: StrPath) -> list[str]:
    """List a folder's names in order. One that cannot be listed has none."""
    with contextlib.suppress(OSError, ValueError):
        return sorted(os.listdir(folder))  # noqa: PTH208 (names are wanted)
    return []


def files_under(folder: Path, suffixes: Container[str]) -> list[Path]:
    """List the files under a folder that have one of these lower-case suffixes, skipping hidden ones."""
    found = []
    for here, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [
            Path(here, name) for name in names if not name.startswith(".") and suffix_of(name) in suffixes
        ]
    return sorted(found)


def suffix_of(name: str) -> str:
    """Return a name's last suffix in lower case. It is quicker than Path, for long lists of files."""
    return name[name.rfind(".") :].lower()


def file_stamp(path: StrPath) -> Stamp:
    """Return a value that changes whenever the file does. It is empty if there is no file."""
    try:
        info = os.stat(path)  # noqa: PTH116 (called for each file)
    except (OSError, ValueError):
        return ()
    changed = (
        info.st_mtime_ns if sys.platform == "win32" else info.st_ctime_ns
    )  # there, ctime is the creation
    return info.st_size, info.st_mtime_ns, changed, info.st_ino


def settled_stamp(path: StrPath) -> Stamp:
    """Return a file's stamp, but an empty one if it changed so lately that another change might not show."""
    stamp = file_stamp(path)
    changed = stamp[2] if stamp else 0
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000  # some file systems keep only seconds
    return stamp if time.time_ns() - changed > tick else ()


def content_hash(path: StrPath) -> str:
    """Return the SHA-256 of a file, in hexadecimal."""
    import hashlib

    digest = hashlib.sha256()
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116 (a named pipe would block us)
            raise OSError(0, "it is not a regular file")
        with Path(path).open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError as error:
        raise InputError(f"cannot read {display_path(path)}: {error.strerror}") from None
    return digest.hexdigest()


def read_ends(path: str, start: int, size: int) -> tuple[bytes, bytes]:
    """Read `size` bytes from `start`, and the last `size` bytes. Both are empty if the file cannot be read."""
    try:
        file = os.open(path, os.O_RDONLY | _BINARY | _NO_WAITING)  # a named pipe must not block us
        try:
            os.lseek(file, start, os.SEEK_SET)
            head = os.read(file, size)
            os.lseek(file, max(os.fstat(file).st_size - size, 0), os.SEEK_SET)
            return head, os.read(file, size)
        finally:
            os.close(file)
    except (OSError, ValueError):
        return b"", b""


def mode_to_keep(target: StrPath, is_source: bool) -> int | None:
    """Return the permissions of the file that is about to be replaced, or raise if it must not be."""
    try:
        mode = os.stat(target).st_mode  # noqa: PTH116 (called for each file)
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(0, "it is a folder" if stat.S_ISDIR(mode) else "it is not a regular file")
    # Perforce leaves files read-only until they are checked out. Windows replaces no file that is read-only.
    if (is_source or sys.platform == "win32") and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError(0, "it is read-only")
    return mode


def _create_file(path: str) -> int:
    """Open a new file to write, and make its folder if need be."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
    try:
        return os.open(path, flags, 0o666)
    except FileNotFoundError:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        return os.open(path, flags, 0o666)


def is_open_elsewhere(error: OSError) -> bool:
    """Tell whether an error is how Windows refuses to replace or delete a file that a program has open."""
    return getattr(error, "winerror", None) in (5, 32)  # ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION


def replace_file(source: StrPath, target: StrPath) -> None:
    """Move a file over another, atomically.

    On Windows, virus scanners and indexers open every new file for a moment. So this tries for about a second.
    """
    pause = 0.001
    while True:
        try:
            return os.replace(source, target)  # noqa: PTH105 (called for each file)
        except OSError as error:
            if not is_open_elsewhere(error):
                raise
            if pause > _LONGEST_RETRY_SECONDS:
                raise OSError(error.errno, "it is open in another program", os.fspath(target)) from None
        time.sleep(pause)
        pause *= 2


def write_atomically(path: StrPath, data: bytes, *, is_source: bool = False) -> None:
    """Write a file so that readers see the old contents or the new, never a part. It writes through a link.

    A source cannot be made again, so it is also flushed to the disk, and is left alone if it is read-only.
    """
    target = os.path.realpath(path) if os.path.islink(path) else os.fspath(path)  # noqa: PTH114 (never raises)
    temporary = f"{folder_part(target)}.{os.urandom(6).hex()}.hmpart"
    try:
        mode = mode_to_keep(target, is_source)
        file = _create_file(temporary)
        try:
            if mode is not None:
                with contextlib.suppress(OSError):  # not every file system has modes
                    Path(temporary).chmod(mode)
            unwritten = memoryview(data)
            while unwritten:
                unwritten = unwritten[os.write(file, unwritten) :]
            if is_source:
                os.fsync(file)
        finally:
            os.close(file)
        replace_file(temporary, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            Path(temporary).unlink()
        if isinstance(error, OSError):
            is_blocked = isinstance(error, FileExistsError | NotADirectoryError)
            cause = "a file is where its folder would be" if is_blocked else error.strerror
            raise InputError(f"cannot write {path}: {cause}") from error
        raise
