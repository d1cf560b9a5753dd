"""Paths, and writing files safely."""

from __future__ import annotations

import contextlib
import os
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


def write_atomically(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Readers see the old file or the new one, never a part. With `durable`, so does a machine that loses power."""
    target = Path(os.path.realpath(path))  # write through a link, not over it
    draft = target.with_name(f".horsemat-{os.urandom(6).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            draft.chmod(target.stat().st_mode)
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
