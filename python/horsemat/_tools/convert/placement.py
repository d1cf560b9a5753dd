"""Choosing where a source's files go. A file keeps its place from run to run, and takes none from another source."""

from __future__ import annotations

import contextlib
import itertools
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from horsemat._base.digests import digest_of
from horsemat._base.files import names_in
from horsemat._formats.export_context import Attachment, ExportedMaterial
from horsemat._formats.filenames import safe_filename
from horsemat._formats.target import Sidecars, Target
from horsemat._model.document import MATERIAL_SUFFIX, Document

from . import merge
from .record import Output, Record
from .sidecars import Sidecar
from .store import Store

Role: TypeAlias = tuple[str, str]
"""What a texture is for: a material's name and, in a material file, a parameter's."""


class PlacedFile(NamedTuple):
    """A file as its source gives it today. `contents` is a file to copy, or bytes, or None for a missing texture."""

    output: Output
    contents: Path | bytes | None


@dataclass(eq=False)
class _Wanted:
    """A texture or a shader's file that needs a place."""

    attachment: Attachment
    origin: str
    group: str
    user: str
    """The place of the first material that uses it."""
    roles: dict[Role, None] = field(default_factory=dict)


def _numbered(stem: str, suffix: str) -> Iterator[str]:
    yield stem + suffix
    yield from (f"{stem}-{number}{suffix}" for number in itertools.count(2))


def _plain(step: str) -> str:
    """Make a folder's name safe to write in a document of any format."""
    return safe_filename(step).replace(" ", "_")


def _home(group: str) -> str:
    folder, name = posixpath.split(group)
    return posixpath.join(folder, "textures", _plain(name))


def _home_in_release_1_0(group: str) -> str:
    return _home("/".join(map(_plain, group.split("/"))))


def _path_from(document: str, place: str) -> str:
    """Spell a place as the document at another place refers to it."""
    return posixpath.relpath(f"/{place}", posixpath.dirname(f"/{document}"))


def _can_spell(document: str, place: str) -> bool:
    """Tell whether the folders on the way from a document to a place are safe to write in it."""
    return all(each in ("..", _plain(each)) for each in _path_from(document, place).split("/")[:-1])


def _parameters_by_path(document: Document | None) -> Iterator[tuple[str, str]]:
    for part, value in merge.split(document or {}).items():
        yield from ((path, part[-1]) for path in merge.paths_in(part, value))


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

    def lay_out(self, record: Record, materials: Sequence[ExportedMaterial]) -> dict[str, PlacedFile]:
        """Lay out one source: its textures first, and then the materials that refer to them."""
        return _Layout(self, record).build(materials)


class _Layout:
    """Places the files of one source.

    An artist may have painted a texture, or used it in another material. So its place is given again only to the same
    image, or to the one that has taken over its role.
    """

    def __init__(self, placer: Placer, record: Record) -> None:
        self._placer = placer
        self._store = placer.store
        self._record = record
        self._is_mergeable = placer.target.suffix == MATERIAL_SUFFIX
        earlier = self._store.records.get(record.file_name)
        self._earlier = earlier.outputs if earlier else {}
        self._has_moved = bool(earlier and earlier.source != record.source)
        self._by_origin = {each.origin: place for place, each in self._earlier.items() if each.origin}
        self._by_digest = {
            each.sha256: place for place, each in self._earlier.items() if each.material is None
        }
        self._by_role: defaultdict[Role, list[str]] = defaultdict(list)
        self._reserved: set[str] = set()
        self._next: dict[tuple[str, str], Iterator[str]] = {}
        self._adopted_text = b""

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

    def _material_places(self, materials: dict[str, ExportedMaterial]) -> dict[str, str]:
        """Place each material, by its name within the source."""
        places = {each.material: place for place, each in self._earlier.items() if each.material is not None}
        for place in places.values():
            self._claim(place)
        suffix = self._placer.target.suffix
        return {
            name: places.get(name) or self._claim(next(self._candidates(each.key, suffix)))
            for name, each in materials.items()
        }

    # ---- What is already there

    def _learn_roles(self, documents: Collection[str]) -> None:
        """Note what each earlier texture was for. Those of a material that is left behind stay as they are."""
        for place, output in self._earlier.items():
            if output.material is None:
                continue
            if place not in documents:
                self._reserved.update(output.uses)
            elif self._is_mergeable:
                for path, parameter in _parameters_by_path(output.document):
                    used = posixpath.normpath(posixpath.join(posixpath.dirname(place), path))
                    self._by_role[output.material, parameter].append(used)
            else:
                self._by_role[output.material, ""] += output.uses

    def _learn_unrecorded(self, documents: Iterable[str], groups: Iterable[str]) -> None:
        """Find the textures of a conversion that has no record, each by its hash."""
        store = self._store
        for path in (Path(store.path(place)) for place in documents if place not in self._earlier):
            with contextlib.suppress(OSError):
                self._adopted_text += path.read_bytes() if path.is_file() else b""
        homes = (
            home(group) for group in groups for home in (_home, _home_in_release_1_0) if self._adopted_text
        )
        for home in dict.fromkeys(homes):
            for place in (f"{home}/{name}" for name in names_in(store.path(home))):
                if not store.holders(place) and (digest := store.digests.get(store.path(place))):
                    self._by_digest.setdefault(digest, place)

    # ---- Textures and shaders

    def _of_same_image(self, wanted: _Wanted) -> str | None:
        """Find the place of an earlier version of a file, even one that another source has."""
        attachment = wanted.attachment
        if attachment.folder is not None:  # which is named for its contents
            return posixpath.join(attachment.folder, attachment.stem) + attachment.suffix
        place = self._by_origin.get(wanted.origin)
        if not place and (shared := self._placer.by_origin.get(wanted.origin)):
            has_spaces = " " in posixpath.basename(shared) and not self._placer.target.allows_spaces
            place = shared if _can_spell(wanted.user, shared) and not has_spaces else None
        return place if place and place.endswith(attachment.suffix) else None

    def _of_same_contents(self, wanted: _Wanted) -> str | None:
        place = self._by_digest.get(wanted.attachment.digest)
        if not place or place.casefold() in self._placer.claimed:
            return None
        # A shared file follows its image, which has another path only if it, its source or this folder was moved.
        origin = self._earlier.get(place, Output()).origin.partition(" as ")[0]
        has_moved = self._has_moved or not os.path.lexists(self._store.path(origin))
        return place if self._is_free(place) or has_moved else None

    def _of_same_role(self, wanted: _Wanted) -> str | None:
        """Find the texture that this one succeeds. One that is missing leaves the last good one in use."""
        attachment = wanted.attachment
        is_missing = attachment.contents is None
        # An embedded image's name means nothing, and changes when another is put before it.
        is_name_free = self._is_mergeable and (is_missing or not wanted.origin)
        name = re.compile(rf"{re.escape(attachment.stem)}(-\d+)?{re.escape(attachment.suffix)}")
        for place in (place for role in wanted.roles for place in self._by_role.get(role, ())):
            fits = (
                place.endswith(attachment.suffix)
                if is_name_free
                else name.fullmatch(posixpath.basename(place))
            )
            if fits and (is_missing or (self._is_free(place) and place not in self._reserved)):
                return place
        return None

    def _may_take(self, place: str, attachment: Attachment) -> bool:
        path = self._store.path(place)
        if place in self._earlier:
            return place not in self._reserved and not os.path.lexists(path)
        if (
            not os.path.lexists(path)
            or attachment.contents is None
            or self._store.digests.get(path) == attachment.digest
        ):
            return True
        return os.fsencode(self._placer.target.quote_path(posixpath.basename(place))) in self._adopted_text

    def _new_place(self, wanted: _Wanted) -> str:
        attachment = wanted.attachment
        free = self._candidates(f"{_home(wanted.group)}/{attachment.stem}", attachment.suffix)
        return next(place for place in free if self._may_take(place, attachment))

    def _origin_of(self, attachment: Attachment) -> str:
        """Return the source image of an attachment and its re-encoding, as `Output.origin` stores them."""
        if not attachment.origin:
            return ""
        image = self._store.relative(attachment.origin)
        return f"{image} as {attachment.encoding}" if attachment.encoding else image

    def _assign_roles(self, name: str, material: ExportedMaterial, files: list[_Wanted]) -> None:
        """Note which parameter uses each of a material's files. Other formats' parameters are not told apart."""
        if not self._is_mergeable:
            for file in files:
                file.roles[name, ""] = None
            return
        numbered = material.with_paths([str(index) for index in range(len(files))])
        for path, parameter in _parameters_by_path(merge.parse(numbered)):
            if path.isdigit():
                files[int(path)].roles[name, parameter] = None

    def _files_by_material(
        self, materials: dict[str, ExportedMaterial], documents: dict[str, str]
    ) -> dict[str, list[_Wanted]]:
        """List each material's files in the order of its attachments. Equal embedded or baked images share one."""
        known: dict[str, _Wanted] = {}
        listed: dict[str, list[_Wanted]] = {}
        for name, material in materials.items():
            files = listed[name] = []
            for each in material.attachments:
                origin = self._origin_of(each)
                if each.folder is not None:
                    identity = f"{each.folder}/{each.stem}{each.suffix}"
                else:
                    identity = origin or each.digest + (each.encoding if each.settings else "")
                    first = known.get(identity)
                    if first and not _can_spell(documents[name], _home(first.group)):
                        identity += f" in {posixpath.dirname(material.group)}"
                files.append(
                    known.setdefault(identity, _Wanted(each, origin, material.group, documents[name]))
                )
            if self._earlier:
                self._assign_roles(name, material, files)
        return listed

    def _remember_origin(self, place: str, origin: str) -> None:
        by_origin = self._placer.by_origin
        before = self._earlier.get(place, Output()).origin
        if by_origin.get(before) == place:
            del by_origin[before]
        if origin:
            by_origin.setdefault(origin, place)

    # ---- Sidecars

    def _add_sidecar(
        self, files: dict[str, PlacedFile], place: str, settings: bytes, sidecars: Sidecars
    ) -> str:
        """Give a file its sidecar, if it has settings. Return its ID, which is empty in a format that has none."""
        asset_id = sidecars.identify(self._store.path("."), place) if sidecars.identify else ""
        if text := sidecars.compose(asset_id, settings):
            own = self._claim(place + sidecars.suffix)
            files[own] = PlacedFile(
                Output(digest_of(text), import_settings=Sidecar(own, text).settings), text
            )
        return asset_id

    # ---- The whole source

    def _choose_places(self, wanted: Collection[_Wanted]) -> dict[_Wanted, str]:
        """Give each file a path. Every file gets its chance at a strong match before any gets a weaker one."""
        places: dict[_Wanted, str] = {}
        for find in self._of_same_image, self._of_same_contents, self._of_same_role, self._new_place:
            for each in wanted:
                if each not in places and (place := find(each)):
                    places[each] = self._claim(place)
        return {each: places[each] for each in wanted}

    def _add_attachments(self, files: dict[str, PlacedFile], places: dict[_Wanted, str]) -> dict[str, str]:
        """Add the textures and shader files, with their sidecars. Return their asset IDs by path."""
        sidecars = self._placer.target.sidecars
        ids: dict[str, str] = {}
        for each, place in places.items():
            contents = each.attachment.contents
            if sidecars and contents is None and not sidecars.identify:
                # The sidecar of a missing texture is not written until the texture is.
                files.setdefault(place + sidecars.suffix, PlacedFile(Output(), None))
            elif sidecars:
                # The sidecar is written before its texture, or an open editor would generate one of its own.
                ids[place] = self._add_sidecar(files, place, each.attachment.settings, sidecars)
            if contents is None:
                files.setdefault(place, PlacedFile(Output(), None))
            else:
                self._remember_origin(place, each.origin)
                files[place] = PlacedFile(Output(each.attachment.digest, each.origin), contents)
        return ids

    def build(self, exported: Sequence[ExportedMaterial]) -> dict[str, PlacedFile]:
        """Return the source's files by path, in the order in which they must be written."""
        materials = {each.key[len(self._record.key) :].lstrip("/."): each for each in exported}
        documents = self._material_places(materials)
        self._learn_roles(set(documents.values()))
        self._learn_unrecorded(documents.values(), dict.fromkeys(each.group for each in exported))
        listed = self._files_by_material(materials, documents)
        places = self._choose_places(dict.fromkeys(itertools.chain.from_iterable(listed.values())))
        files: dict[str, PlacedFile] = {}
        ids = self._add_attachments(files, places)
        target = self._placer.target
        for name, document in documents.items():
            uses = [places[each] for each in listed[name]]
            text = materials[name].with_paths(
                [ids.get(each) or target.quote_path(_path_from(document, each)) for each in uses]
            )
            if sidecars := target.sidecars:
                self._add_sidecar(files, document, sidecars.of_material, sidecars)
                uses += [
                    each + sidecars.suffix for each in (*uses, document) if each + sidecars.suffix in files
                ]
            files[document] = PlacedFile(
                Output(digest_of(text), material=name, uses=tuple(dict.fromkeys(uses))), text
            )
        return files
