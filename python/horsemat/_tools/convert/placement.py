"""Choosing the output path of each file. A file keeps its path between runs, and never takes another source's."""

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
from horsemat._base.errors import InputError
from horsemat._base.files import display_path, names_in
from horsemat._formats.export_context import Attachment, ExportedMaterial
from horsemat._formats.filenames import safe_filename
from horsemat._formats.target import Sidecars, Target
from horsemat._model.document import MATERIAL_SUFFIX, Document

from . import merge
from .record import Output, Record
from .sidecars import Sidecar
from .store import Store

Role: TypeAlias = tuple[str, str]
"""What a texture is used for: a material's name and a parameter's. The parameter is "" for other formats."""


class PlacedFile(NamedTuple):
    """The current version of an output. `contents` is a file to copy, bytes, or None for a missing texture."""

    output: Output
    contents: Path | bytes | None


def read_contents(contents: Path | bytes) -> bytes:
    try:
        return contents.read_bytes() if isinstance(contents, Path) else contents
    except OSError as error:
        raise InputError(f"cannot read {display_path(error.filename or '')}: {error.strerror}") from None


@dataclass(eq=False)
class _PendingFile:
    """A texture or shader file that needs an output path."""

    attachment: Attachment
    origin: str
    group: str
    user: str
    """The output path of the first material that uses it."""
    roles: dict[Role, None] = field(default_factory=dict)


def _numbered(stem: str, suffix: str) -> Iterator[str]:
    yield stem + suffix
    yield from (f"{stem}-{number}{suffix}" for number in itertools.count(2))


def _safe_folder_name(step: str) -> str:
    """Make a folder's name safe to write in a document of any format."""
    return safe_filename(step).replace(" ", "_")


def _texture_folder(group: str) -> str:
    folder, name = posixpath.split(group)
    return posixpath.join(folder, "textures", _safe_folder_name(name))


def _texture_folder_in_1_0(group: str) -> str:
    return _texture_folder("/".join(map(_safe_folder_name, group.split("/"))))


def _path_from(document: str, relpath: str) -> str:
    """Return an output's path relative to the folder of `document`, as that document refers to it."""
    return posixpath.relpath(f"/{relpath}", posixpath.dirname(f"/{document}"))


def _can_refer_to(document: str, relpath: str) -> bool:
    """Tell whether every folder name on the way from a document to an output is safe to write in the document."""
    return all(
        each in ("..", _safe_folder_name(each)) for each in _path_from(document, relpath).split("/")[:-1]
    )


def _parameters_by_path(document: Document | None) -> Iterator[tuple[str, str]]:
    for part, value in merge.split(document or {}).items():
        yield from ((path, part[-1]) for path in merge.paths_in(part, value))


class Placer:
    """Assigns output paths for a whole run. The sources must come in a fixed order, so that results repeat."""

    def __init__(self, store: Store, target: Target) -> None:
        self.store = store
        self.target = target
        self.claimed: set[str] = set()
        """The paths that this run has assigned, case-folded."""
        self.by_origin = {
            output.origin: relpath
            for record in store.records.values()
            for relpath, output in record.outputs.items()
            if output.origin
        }

    def lay_out(self, record: Record, materials: Sequence[ExportedMaterial]) -> dict[str, PlacedFile]:
        """Assign paths to one source's textures and materials, and return its files by path."""
        return _Layout(self, record).build(materials)


class _Layout:
    """Assigns output paths to the files of one source.

    An artist may have painted over a texture, or used it in another material. So a texture's path is reused only for
    the same image, or for the image that has taken over its role.
    """

    def __init__(self, placer: Placer, record: Record) -> None:
        self._placer = placer
        self._store = placer.store
        self._record = record
        self._is_mergeable = placer.target.suffix == MATERIAL_SUFFIX
        earlier = self._store.records.get(record.file_name)
        self._earlier = earlier.outputs if earlier else {}
        self._has_moved = bool(earlier and earlier.source != record.source)
        self._by_origin = {each.origin: relpath for relpath, each in self._earlier.items() if each.origin}
        self._by_digest = {
            each.sha256: relpath for relpath, each in self._earlier.items() if each.material is None
        }
        self._by_role: defaultdict[Role, list[str]] = defaultdict(list)
        self._reserved: set[str] = set()
        self._counters: dict[tuple[str, str], Iterator[str]] = {}
        self._unrecorded_text = b""

    def _is_free(self, relpath: str) -> bool:
        owners = self._store.owners(relpath)
        is_own = len(owners) == 1 and relpath in self._earlier
        return relpath.casefold() not in self._placer.claimed and (not owners or is_own)

    def _claim(self, relpath: str) -> str:
        self._placer.claimed.add(relpath.casefold())
        return relpath

    def _candidates(self, stem: str, suffix: str) -> Iterator[str]:
        """Yield the free paths for a name. Each is tried only once in a run, so thousands of equal names stay fast."""
        return filter(self._is_free, self._counters.setdefault((stem, suffix), _numbered(stem, suffix)))

    # ---- Materials

    def _material_paths(self, materials: dict[str, ExportedMaterial]) -> dict[str, str]:
        """Return each material's output path, by its name within the source."""
        relpaths = {
            each.material: relpath for relpath, each in self._earlier.items() if each.material is not None
        }
        for relpath in relpaths.values():
            self._claim(relpath)
        suffix = self._placer.target.suffix
        return {
            name: relpaths.get(name) or self._claim(next(self._candidates(each.key, suffix)))
            for name, each in materials.items()
        }

    # ---- Existing files

    def _index_earlier_roles(self, documents: Collection[str]) -> None:
        """Index the earlier textures by role. Those of materials that the source has lost are reserved instead."""
        for relpath, output in self._earlier.items():
            if output.material is None:
                continue
            if relpath not in documents:
                self._reserved.update(output.uses)
            elif self._is_mergeable:
                for path, parameter in _parameters_by_path(output.document):
                    used = posixpath.normpath(posixpath.join(posixpath.dirname(relpath), path))
                    self._by_role[output.material, parameter].append(used)
            else:
                self._by_role[output.material, ""] += output.uses

    def _index_unrecorded_textures(self, documents: Iterable[str], groups: Iterable[str]) -> None:
        """Index by hash the textures of an earlier conversion that left no record, as release 1.0 did."""
        store = self._store
        for path in (Path(store.path(relpath)) for relpath in documents if relpath not in self._earlier):
            with contextlib.suppress(OSError):
                self._unrecorded_text += path.read_bytes() if path.is_file() else b""
        folders = (
            folder_of(group)
            for group in groups
            for folder_of in (_texture_folder, _texture_folder_in_1_0)
            if self._unrecorded_text
        )
        for folder in dict.fromkeys(folders):
            for relpath in (f"{folder}/{name}" for name in names_in(store.path(folder))):
                if not store.owners(relpath) and (digest := store.digests.get(store.path(relpath))):
                    self._by_digest.setdefault(digest, relpath)

    # ---- Textures and shaders

    def _match_by_origin(self, pending: _PendingFile) -> str | None:
        """Return the path of an earlier output from the same source image, even if another source wrote it."""
        attachment = pending.attachment
        if attachment.folder is not None:  # a shader's folder is named by its contents, so the path is fixed
            return posixpath.join(attachment.folder, attachment.stem) + attachment.suffix
        relpath = self._by_origin.get(pending.origin)
        if not relpath and (shared := self._placer.by_origin.get(pending.origin)):
            has_spaces = " " in posixpath.basename(shared) and not self._placer.target.allows_spaces
            relpath = shared if _can_refer_to(pending.user, shared) and not has_spaces else None
        return relpath if relpath and relpath.endswith(attachment.suffix) else None

    def _match_by_contents(self, pending: _PendingFile) -> str | None:
        """Return the path of an earlier output with the same hash."""
        relpath = self._by_digest.get(pending.attachment.digest)
        if not relpath or relpath.casefold() in self._placer.claimed:
            return None
        # Take a file that other sources share only if its image has moved, alone or with the source or the output
        # folder.
        origin = self._earlier.get(relpath, Output()).source_image
        has_moved = self._has_moved or not os.path.lexists(self._store.path(origin))
        return relpath if self._is_free(relpath) or has_moved else None

    def _match_by_role(self, pending: _PendingFile) -> str | None:
        """Return the path of the texture that this one replaces. If this one is missing, that texture stays in use."""
        attachment = pending.attachment
        is_missing = attachment.contents is None
        # An embedded image's name is only its index, which changes when another image is inserted before it.
        ignores_name = self._is_mergeable and (is_missing or not pending.origin)
        name = re.compile(rf"{re.escape(attachment.stem)}(-\d+)?{re.escape(attachment.suffix)}")
        for relpath in (relpath for role in pending.roles for relpath in self._by_role.get(role, ())):
            fits = (
                relpath.endswith(attachment.suffix)
                if ignores_name
                else name.fullmatch(posixpath.basename(relpath))
            )
            if fits and (is_missing or (self._is_free(relpath) and relpath not in self._reserved)):
                return relpath
        return None

    def _is_usable(self, relpath: str, attachment: Attachment) -> bool:
        """Tell whether a new file may have this path, given what is on disk there."""
        path = self._store.path(relpath)
        if relpath in self._earlier:
            return relpath not in self._reserved and not os.path.lexists(path)
        if (
            not os.path.lexists(path)
            or attachment.contents is None
            or self._store.digests.get(path) == attachment.digest
        ):
            return True
        return (
            os.fsencode(self._placer.target.quote_path(posixpath.basename(relpath))) in self._unrecorded_text
        )

    def _new_path(self, pending: _PendingFile) -> str:
        attachment = pending.attachment
        free = self._candidates(f"{_texture_folder(pending.group)}/{attachment.stem}", attachment.suffix)
        return next(relpath for relpath in free if self._is_usable(relpath, attachment))

    def _origin_of(self, attachment: Attachment) -> str:
        """Return the source image of an attachment and its re-encoding, as `Output.origin` stores them."""
        if not attachment.origin:
            return ""
        image = self._store.relative(attachment.origin)
        return f"{image} as {attachment.encoding}" if attachment.encoding else image

    def _assign_roles(self, name: str, material: ExportedMaterial, files: list[_PendingFile]) -> None:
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
    ) -> dict[str, list[_PendingFile]]:
        """List each material's files in the order of its attachments. Equal embedded or baked images share one."""
        known: dict[str, _PendingFile] = {}
        listed: dict[str, list[_PendingFile]] = {}
        for name, material in materials.items():
            files = listed[name] = []
            for each in material.attachments:
                origin = self._origin_of(each)
                if each.folder is not None:
                    identity = f"{each.folder}/{each.stem}{each.suffix}"
                else:
                    identity = origin or each.digest + (each.encoding if each.settings else "")
                    first = known.get(identity)
                    if first and not _can_refer_to(documents[name], _texture_folder(first.group)):
                        identity += f" in {posixpath.dirname(material.group)}"
                files.append(
                    known.setdefault(identity, _PendingFile(each, origin, material.group, documents[name]))
                )
            if self._earlier:
                self._assign_roles(name, material, files)
        return listed

    def _remember_origin(self, relpath: str, origin: str) -> None:
        by_origin = self._placer.by_origin
        before = self._earlier.get(relpath, Output()).origin
        if by_origin.get(before) == relpath:
            del by_origin[before]
        if origin:
            by_origin.setdefault(origin, relpath)

    # ---- Sidecars

    def _add_sidecar(
        self, files: dict[str, PlacedFile], relpath: str, settings: bytes, sidecars: Sidecars
    ) -> str:
        """Add a file's sidecar if it has import settings. Return its asset ID, which is "" in a format without IDs."""
        asset_id = sidecars.identify(self._store.path("."), relpath) if sidecars.identify else ""
        if text := sidecars.compose(asset_id, settings):
            sidecar_path = self._claim(relpath + sidecars.suffix)
            files[sidecar_path] = PlacedFile(
                Output(digest_of(text), import_settings=Sidecar(sidecar_path, text).settings), text
            )
        return asset_id

    # ---- The whole source

    def _choose_paths(self, pending: Collection[_PendingFile]) -> dict[_PendingFile, str]:
        """Give each file a path. Every file gets its chance at a strong match before any gets a weaker one."""
        relpaths: dict[_PendingFile, str] = {}
        for find in self._match_by_origin, self._match_by_contents, self._match_by_role, self._new_path:
            for each in pending:
                if each not in relpaths and (relpath := find(each)):
                    relpaths[each] = self._claim(relpath)
        return {each: relpaths[each] for each in pending}

    def _add_attachments(
        self, files: dict[str, PlacedFile], relpaths: dict[_PendingFile, str]
    ) -> dict[str, str]:
        """Add the textures and shader files, with their sidecars. Return their asset IDs by path."""
        sidecars = self._placer.target.sidecars
        ids: dict[str, str] = {}
        for each, relpath in relpaths.items():
            contents = each.attachment.contents
            if sidecars and contents is None and not sidecars.identify:
                # The sidecar of a missing texture is not written until the texture is.
                files.setdefault(relpath + sidecars.suffix, PlacedFile(Output(), None))
            elif sidecars:
                # The sidecar is written before its texture, or an open editor would generate one of its own.
                ids[relpath] = self._add_sidecar(files, relpath, each.attachment.settings, sidecars)
            if contents is None:
                files.setdefault(relpath, PlacedFile(Output(), None))
            else:
                self._remember_origin(relpath, each.origin)
                files[relpath] = PlacedFile(Output(each.attachment.digest, each.origin), contents)
        return ids

    def build(self, exported: Sequence[ExportedMaterial]) -> dict[str, PlacedFile]:
        """Return the source's files by path, in the order in which they must be written."""
        materials = {self._record.name_of(each.key): each for each in exported}
        documents = self._material_paths(materials)
        self._index_earlier_roles(set(documents.values()))
        self._index_unrecorded_textures(documents.values(), dict.fromkeys(each.group for each in exported))
        listed = self._files_by_material(materials, documents)
        relpaths = self._choose_paths(dict.fromkeys(itertools.chain.from_iterable(listed.values())))
        files: dict[str, PlacedFile] = {}
        ids = self._add_attachments(files, relpaths)
        target = self._placer.target
        for name, document in documents.items():
            uses = [relpaths[each] for each in listed[name]]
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
