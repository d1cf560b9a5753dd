"""Choosing where a source's files go. A file keeps its place from run to run, and takes none from another source."""

from __future__ import annotations

import contextlib
import itertools
import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from horsemat._base.digests import digest_of
from horsemat._base.files import names_in
from horsemat._formats.export_context import Attachment, ExportedMaterial
from horsemat._formats.filenames import safe_filename
from horsemat._formats.target import Target

from .record import Output, Record
from .store import Store


class PlacedFile(NamedTuple):
    """A file as its source gives it today. `contents` is a file to copy, or bytes, or None for a missing texture."""

    output: Output
    contents: Path | bytes | None


def _numbered(stem: str, suffix: str) -> Iterator[str]:
    yield stem + suffix
    yield from (f"{stem}-{number}{suffix}" for number in itertools.count(2))


class Placer:
    """Places the files of a run's sources, which must come in a fixed order."""

    def __init__(self, store: Store, target: Target) -> None:
        self.store = store
        self.target = target
        self.claimed: set[str] = set()
        """The places that this run has handed out, in folded case."""
        self.by_origin = {
            output.origin: place
            for record in store.records.values()
            for place, output in record.outputs.items()
            if output.origin
        }

    def place(self, record: Record, materials: Sequence[ExportedMaterial]) -> dict[str, PlacedFile]:
        """Lay out one source: its textures first, and then the materials that refer to them."""
        return _Layout(self, record).of(materials)


class _Layout:
    """Places the files of one source."""

    def __init__(self, placer: Placer, record: Record) -> None:
        self._placer = placer
        self._store = placer.store
        self._record = record
        self._name = record.file_name
        earlier = self._store.records.get(self._name)
        self._earlier = earlier.outputs if earlier else {}
        self._next: dict[tuple[str, str], Iterator[str]] = {}
        self._adopted_text = b""
        # Other folders' documents may share its textures, so every step must be safe to write in any format.
        *folders, name = (safe_filename(step).replace(" ", "_") for step in record.key.split("/"))
        self._home = posixpath.join(*folders, "textures", name)

    def _is_free(self, place: str) -> bool:
        holders = self._store.holders(place)
        is_own = len(holders) == 1 and place in self._earlier
        return place.casefold() not in self._placer.claimed and (not holders or is_own)

    def _claim(self, place: str) -> str:
        self._placer.claimed.add(place.casefold())
        return place

    def _candidates(self, stem: str, suffix: str) -> Iterator[str]:
        """Yield the free places for a name, each only once, so that thousands of equal names stay quick."""
        return filter(self._is_free, self._next.setdefault((stem, suffix), _numbered(stem, suffix)))

    # ---- Materials

    def _material_places(self, names: dict[str, str]) -> dict[str, str]:
        """Place each material, given its key by its name within the source."""
        places = {each.material: place for place, each in self._earlier.items() if each.material is not None}
        for place in places.values():
            self._claim(place)
        suffix = self._placer.target.suffix
        return {
            name: places.get(name) or self._claim(next(self._candidates(key, suffix)))
            for name, key in names.items()
        }

    # ---- Textures and shaders

    def _origin(self, attachment: Attachment) -> str:
        if not attachment.origin:
            return ""
        return self._store.relative(attachment.origin) + (
            attachment.encoding and f" as {attachment.encoding}"
        )

    def _unrecorded_textures(self, documents: Sequence[str]) -> dict[str, str]:
        """Find the textures of a conversion that has no record, each by its hash."""
        store = self._store
        for path in (store.path(place) for place in documents if place not in self._earlier):
            with contextlib.suppress(OSError):
                if Path(path).is_file():
                    self._adopted_text += Path(path).read_bytes()
        names = names_in(Path(store.path(self._home))) if self._adopted_text else []
        places = (f"{self._home}/{name}" for name in reversed(names))
        return {
            store.digests.get(store.path(place)) or "": place for place in places if not store.holders(place)
        }

    def _known_place(self, attachment: Attachment, by_digest: dict[str, str]) -> str | None:
        """Find where the same file, or an earlier version of it, already is."""
        if attachment.folder is not None:  # which is named for its contents
            return posixpath.join(attachment.folder, attachment.stem) + attachment.suffix
        place = self._placer.by_origin.get(self._origin(attachment))
        if place and place.endswith(attachment.suffix):
            return place
        place = by_digest.get(attachment.digest)
        if not place or place.casefold() in self._placer.claimed:
            return None
        # A shared file follows its image. That has another path only if it, or this folder, was moved.
        origin = self._earlier.get(place, Output()).origin.partition(" as ")[0]
        return place if self._is_free(place) or not os.path.lexists(self._store.path(origin)) else None

    def _may_take(self, place: str, attachment: Attachment, reserved: set[str]) -> bool:
        if place in self._earlier:
            return place not in reserved
        path = self._store.path(place)
        if (
            not os.path.lexists(path)
            or attachment.contents is None
            or self._store.digests.get(path) == attachment.digest
        ):
            return True
        return os.fsencode(self._placer.target.quote_path(posixpath.basename(place))) in self._adopted_text

    def _attachment_places(
        self, attachments: dict[str, Attachment], documents: Sequence[str]
    ) -> dict[str, str]:
        by_digest = self._unrecorded_textures(documents)
        by_digest |= {each.sha256: place for place, each in self._earlier.items() if each.material is None}
        places = {}
        # Those that are known by their image come first, since one that is known by its hash may have the same.
        for key, each in sorted(
            attachments.items(), key=lambda item: self._origin(item[1]) not in self._placer.by_origin
        ):
            if place := self._known_place(each, by_digest):
                places[key] = self._claim(place)
        left_behind = (each for place, each in self._earlier.items() if place not in documents)
        reserved = {used for each in left_behind for used in each.uses}
        for key, each in attachments.items():
            if key not in places:
                free = self._candidates(f"{self._home}/{each.stem}", each.suffix)
                places[key] = self._claim(
                    next(place for place in free if self._may_take(place, each, reserved))
                )
        return places

    def _identity(self, attachment: Attachment) -> str:
        """Tell a source's files apart. Equal images that it embeds or bakes are one file."""
        if attachment.folder is not None:
            return f"{attachment.folder}/{attachment.stem}{attachment.suffix}"
        return self._origin(attachment) or attachment.digest

    def _remember_origin(self, place: str, origin: str) -> None:
        by_origin = self._placer.by_origin
        before = self._earlier.get(place, Output()).origin
        if by_origin.get(before) == place:
            del by_origin[before]
        if origin:
            by_origin[origin] = place

    def of(self, materials: Sequence[ExportedMaterial]) -> dict[str, PlacedFile]:
        by_name = {each.key[len(self._record.key) :].lstrip("/."): each for each in materials}
        documents = self._material_places({name: each.key for name, each in by_name.items()})
        attachments: dict[str, Attachment] = {}
        for attachment in (attachment for each in materials for attachment in each.attachments):
            attachments.setdefault(self._identity(attachment), attachment)
        places = self._attachment_places(attachments, list(documents.values()))
        files = {}
        for key, each in attachments.items():
            self._remember_origin(places[key], self._origin(each))
            output = Output("" if each.contents is None else each.digest, self._origin(each))
            files[places[key]] = PlacedFile(output, each.contents)
        for name, own in documents.items():
            uses = [places[self._identity(each)] for each in by_name[name].attachments]
            contents = by_name[name].with_paths(
                [self._placer.target.quote_path(path_from(own, each)) for each in uses]
            )
            files[own] = PlacedFile(
                Output(digest_of(contents), material=name, uses=tuple(dict.fromkeys(uses))), contents
            )
        return files


def path_from(document: str, place: str) -> str:
    """Spell a place as the document at another place refers to it."""
    return posixpath.relpath(f"/{place}", posixpath.dirname(f"/{document}"))
