"""Paths, and writing files safely."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TypeAlias

from ._errors import InputError, UsageError

StrPath: TypeAlias = "str | os.PathLike[str]"


def as_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise UsageError(f"expected a path, not {value!r}")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path's own raises on an unknown user)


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
    """Raises OSError."""
    import hashlib

    digest = hashlib.sha256()
    with Path(path).open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def write_atomically(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Readers see the old file or the new one, never a part. With `durable`, so does a machine that loses power.

    It writes through a link, not over it.
    """
    target = Path(os.path.realpath(path)) if os.path.islink(path) else path  # noqa: PTH114 (never raises)
    draft = target.with_name(f".horsemat-{os.urandom(6).hex()}.part")
    try:
        if not os.path.isdir(target.parent):  # noqa: PTH112
            target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(data)
            with contextlib.suppress(FileNotFoundError):
                os.fchmod(file.fileno(), target.stat().st_mode)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            cause = (
                "a file is where its folder would be"
                if isinstance(error, FileExistsError)
                else error.strerror
            )
            raise InputError(f"cannot write {path}: {cause}") from error
        raise
