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
_NONBLOCKING = getattr(os, "O_NONBLOCK", 0)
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
    """Convert an argument that is one value or several to a list. A string is one value, and None gives no values."""
    if given is None:
        return []
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return list(given) if is_several else [given]


def is_folder(path: StrPath) -> bool:
    return os.path.isdir(as_path(path))  # noqa: PTH112 (Path's own raises on a name that is too long)


def absolute(path: StrPath) -> str:
    """Make a path absolute and remove its ".." components, so that it can serve as a key."""
    return os.path.abspath(path)  # noqa: PTH100 (Path's own keeps them)


def tidy_path(path: StrPath) -> str:
    """Like `absolute`, but the result names the same file even if a ".." follows a symbolic link."""
    plain = absolute(path)
    if ".." not in os.fspath(path) or os.path.realpath(plain) == os.path.realpath(path):
        return plain
    return os.path.realpath(path)


def is_inside(path: StrPath, folder: StrPath) -> bool:
    """Tell whether a path lies under a folder, comparing only their text. Links are not resolved."""
    inner, outer = (os.path.normcase(absolute(each)) for each in (path, folder))
    return inner.startswith(outer.rstrip(os.sep) + os.sep)


def forward_slashes(path: StrPath) -> str:
    """Write a path with forward slashes, as reports and stored records do on every system."""
    return os.fspath(path).replace(os.sep, "/")


def relative_path(path: StrPath, start: StrPath = ".") -> str:
    """Return a path relative to `start`, with forward slashes. A path on another drive is made absolute instead."""
    try:
        relative = os.path.relpath(path, start)
    except ValueError:
        relative = absolute(path)
    return forward_slashes(relative)


def folder_part(path: str) -> str:
    """Return a path up to and including its last separator. This is faster than Path on long lists of files."""
    return path[: path.replace(os.sep, "/").rfind("/") + 1]


def folders_above(path: str) -> Iterator[str]:
    """Yield the ancestors of an absolute path, nearest first."""
    while (folder := os.path.dirname(path)) != path:  # noqa: PTH120 (called for each file)
        yield (path := folder)


def display_path(path: StrPath) -> str:
    """Write a path for a message: relative if it is under the working folder, and with forward slashes."""
    here = os.path.join(os.getcwd(), "")  # noqa: PTH109, PTH118 (called for each file)
    return forward_slashes(path).removeprefix(forward_slashes(here))


def names_in(folder: StrPath) -> list[str]:
    """List the names in a folder, sorted. A folder that cannot be read gives an empty list."""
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
    """Return a file name's last suffix in lower case. This is faster than Path on long lists of files."""
    return name[name.rfind(".") :].lower()


def file_stamp(path: StrPath) -> Stamp:
    """Return a value that changes whenever the file does. It is empty if there is no file."""
    try:
        info = os.stat(path)  # noqa: PTH116 (called for each file)
    except (OSError, ValueError):
        return ()
    # On Windows, ctime is the time of creation.
    changed = info.st_mtime_ns if sys.platform == "win32" else info.st_ctime_ns
    return info.st_size, info.st_mtime_ns, changed, info.st_ino


def settled_stamp(path: StrPath) -> Stamp:
    """Return a file's stamp, or an empty one if the file changed so recently that another change might not show."""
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
        file = os.open(path, os.O_RDONLY | _BINARY | _NONBLOCKING)  # a named pipe must not block us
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
    """Return the permissions of a file that is about to be replaced, or raise OSError if it must not be replaced."""
    try:
        mode = os.stat(target).st_mode  # noqa: PTH116 (called for each file)
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(0, "it is a folder" if stat.S_ISDIR(mode) else "it is not a regular file")
    # Perforce leaves files read-only until they are checked out. Windows never replaces a read-only file.
    if (is_source or sys.platform == "win32") and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError(0, "it is read-only")
    return mode


def _create_file(path: str) -> int:
    """Create a new file for writing, along with its folder if necessary. Return the file descriptor."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
    try:
        return os.open(path, flags, 0o666)
    except FileNotFoundError:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        return os.open(path, flags, 0o666)


def is_open_elsewhere(error: OSError) -> bool:
    """Tell whether an error means that Windows refused to replace or delete a file that a program has open."""
    return getattr(error, "winerror", None) in (5, 32)  # ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION


def replace_file(source: StrPath, target: StrPath) -> None:
    """Move a file over another, atomically.

    On Windows, virus scanners and indexers briefly open every new file, so this retries for about a second.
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
    """Write a file so that readers see either the old contents or the new. If the path is a link, write its target.

    `is_source` marks a file that cannot be regenerated. It is flushed to the disk, and is not replaced if read-only.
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
