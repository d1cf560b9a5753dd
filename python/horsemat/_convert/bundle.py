"""One converted material and the files that it refers to, before they have their places in the output folder.

A worker cannot know which of its textures another has too. So its document holds a token for each, and
`destination` puts the paths in.
"""

from __future__ import annotations

import hashlib
import os
import re
import weakref
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path

from .._files import content_hash
from .engine import Use, prepare
from .names import safe
from .options import Options
from .picture import Picture
from .reading import Note


@dataclass(frozen=True)
class Attachment:
    """`contents` is a file to copy, or bytes, or None for a texture that is absent."""

    stem: str
    suffix: str
    digest: str
    contents: Path | bytes | None
    folder: str | None = None
    """In the output folder. By default, among the textures of its source."""


@dataclass(frozen=True)
class Bundle:
    key: str
    document: bytes
    token: str
    attachments: list[Attachment]

    def with_paths(self, paths: list[str]) -> bytes:
        return re.sub(
            rb"%b(\d+)x" % self.token.encode(), lambda at: os.fsencode(paths[int(at[1])]), self.document
        )


# A Picture belongs to the reading of one source, under one set of options.
_attached: weakref.WeakKeyDictionary[Picture, dict[Use, Attachment]] = weakref.WeakKeyDictionary()


class Writing:
    """What the writer of one material works with."""

    def __init__(self, options: Options, takes: Container[str], note: Note) -> None:
        self.options, self.note, self._takes = options, note, takes
        self._token = f"hm{os.urandom(12).hex()}"  # no user's text holds it
        self._attachments: list[Picture | Attachment] = []
        self._uses: dict[Picture, Use] = {}

    def _refer(self, item: Picture | Attachment) -> str:
        if item not in self._attachments:
            self._attachments.append(item)
        return f"{self._token}{self._attachments.index(item)}x"

    def picture(self, picture: Picture, use: Use) -> str:
        """Stands for its path."""
        self._uses[picture] = self._uses.get(picture, use) | use
        return self._refer(picture)

    def file(self, path: str, contents: bytes) -> str:
        """Stands for the path of a file that has a set place in the output folder."""
        folder, _, name = path.rpartition("/")
        stem, suffix = os.path.splitext(name)  # noqa: PTH122
        return self._refer(
            Attachment(stem, suffix, path + hashlib.sha256(contents).hexdigest(), contents, folder)
        )

    def encoded(self, picture: Picture, use: Use) -> tuple[str, bytes]:
        """A suffix and the contents, for formats that embed them."""
        suffix, contents = prepare(picture, use, self.options, self._takes, self.note)
        return suffix, contents or bytes(picture.contents())

    def is_srgb(self, picture: Picture, use: Use) -> bool:
        """Whether the file that is written needs decoding. Floats are linear, whatever they are used for."""
        return use.srgb and not (picture.suffix in (".exr", ".hdr") and self.options.texture_format == "keep")

    def _attach(self, picture: Picture) -> Attachment:
        """Many materials may share a picture, which is then encoded and held once."""
        known = _attached.setdefault(picture, {})
        if self._uses[picture] not in known:
            known[self._uses[picture]] = self._prepare(picture)
        return known[self._uses[picture]]

    def _prepare(self, picture: Picture) -> Attachment:
        stem = safe(picture.stem, "texture")
        if self.options.to != "horsemat":
            stem = stem.replace(" ", "_")  # many readers of other formats stop at a space
        if picture.is_absent:
            suffix = safe(picture.name[len(picture.stem) :], "")
            return Attachment(stem, suffix and f".{suffix}", f"{picture.expected} {picture.name}", None)
        suffix, contents = prepare(picture, self._uses[picture], self.options, self._takes, self.note)
        if contents is None and picture.path:
            return Attachment(stem, suffix, content_hash(picture.path), picture.path)
        contents = contents or bytes(picture.contents())
        return Attachment(stem, suffix, hashlib.sha256(contents).hexdigest(), contents)

    def bundle(self, key: str, write: Callable[[Writing], bytes]) -> Bundle:
        document = write(self)
        attachments = [
            self._attach(each) if isinstance(each, Picture) else each for each in self._attachments
        ]
        return Bundle(key, document, self._token, attachments)
