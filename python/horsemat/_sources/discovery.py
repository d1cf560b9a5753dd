"""Finding the materials in sources. Every command starts here, so all get the same materials from a folder.

The C library loads material files at once. Documents of other formats are only listed, for the importer to read.
Texture sets come last, since they are made from the images that no document uses.
"""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from horsemat import _native
from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import InputError
from horsemat._base.files import (
    absolute,
    display_path,
    is_folder,
    is_inside,
    suffix_of,
    tidy_path,
)
from horsemat._base.image_files import IMAGE_SUFFIXES, UNDECODABLE_SUFFIXES
from horsemat._base.signature import read_signature
from horsemat._formats.filenames import UniqueNames, safe_filename
from horsemat._formats.format import Reader
from horsemat._formats.registry import ARCHIVE_SUFFIX, MATERIAL_READERS, MODEL_READERS
from horsemat._formats.unity.project import without_generated
from horsemat._model.boundary import Boundary, outside_advice
from horsemat._model.document import MATERIAL_SUFFIX
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import Material
from horsemat._model.shader_info import SHADER_SUFFIX
from horsemat._report.catalog import diagnostic

from .companions import skipped_companions
from .entries import Entry, FileEntry, ObjectEntry
from .unread_models import godot_binary, is_godot_binary, is_unread_model, unread_model

_MAX_MATERIAL_BYTES = 16 << 20


@dataclass(frozen=True)
class PathSource:
    """A file or a folder, at `options.path`."""

    options: LoadOptions
    edits: Mapping[str, Material] = field(default_factory=dict)
    """Edited materials that replace the versions on disk, by key."""

    @property
    def path(self) -> Path:
        assert self.options.path
        return self.options.path


Source: TypeAlias = PathSource | ObjectEntry


class ImportJob(NamedTuple):
    """A document, an archive or a texture set to import. It can be sent to another process."""

    key: str
    path: Path
    reader: Reader | None
    """None for an archive."""
    source: PathSource
    is_one_material: bool = False
    """Whether `key` is the key of the job's only material. Otherwise it is the prefix of its materials' keys."""
    files: tuple[Path, ...] = ()
    """All the job's files, if there are more than `path`."""


@dataclass
class ImageFolder:
    """The images in one folder of a source."""

    key: str
    path: Path
    source: PathSource
    is_in_library: bool
    """Whether the source has material files."""
    files: list[Path] = field(default_factory=list)


@dataclass
class Discovery:
    """Everything that was found in some sources."""

    sources: Sequence[Source]
    patterns: dict[str, str] = field(default_factory=dict)
    """File name patterns that assign roles in texture sets, from the caller and from house rules."""
    entries: list[Entry] = field(default_factory=list)
    """The material files, and the Material objects."""
    documents: list[ImportJob] = field(default_factory=list)
    image_folders: list[ImageFolder] = field(default_factory=list)
    """The folders that have an image which no material file uses."""
    undecodable: list[str] = field(default_factory=list)
    """The absolute paths of images in formats that horsemat does not read."""
    shaders: list[Path] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    """The absolute paths of the files that documents refer to. The importer adds to it."""
    used_by_sets: set[str] = field(default_factory=set)
    """The absolute paths of the images that imported texture sets use."""
    set_count: int = 0

    @property
    def file_count(self) -> int:
        """Count the material files, the documents and, once they are imported, the texture sets."""
        return len(self.entries) + len(self.documents) + self.set_count

    @property
    def boundary(self) -> Boundary | None:
        """The files that the sources may read, if they belong to a batch command."""
        return next((each.options.boundary for each in self.sources if isinstance(each, PathSource)), None)

    def texture_sets(self) -> list[ImportJob]:
        """Group the images into texture sets. Call this after the documents are imported.

        A set is skipped if a document uses one of its files, since the document describes the material better. In a
        source that has material files, a single image is a set only if it is a colour map.
        """
        from horsemat._formats.texture_set import TextureSetReader
        from horsemat._formats.texture_set.grouping import group_texture_sets

        jobs = []
        names = UniqueNames(entry.key for entry in self.entries)
        names.reserve(job.key for job in self.documents if job.is_one_material)
        for folder in self.image_folders:
            for found in group_texture_sets(folder.files, self.patterns):
                files = tuple(each.path for each in found.maps)
                is_leftover = folder.is_in_library and len(files) == 1 and found.maps[0].role != "albedo"
                own = (str(each.path) for each in found.maps if not each.is_shared)
                if is_leftover or not self.used.isdisjoint(own):
                    continue
                name = folder.path.name + found.name if found.name[:1] in ("", ".") else found.name
                key = names.claim(posixpath.join(folder.key, safe_filename(name)))
                reader = TextureSetReader(replace(found, name=name))
                jobs.append(
                    ImportJob(key, files[0], reader, folder.source, is_one_material=True, files=files)
                )
        self.set_count = len(jobs)
        return jobs

    def unused_images(self) -> list[Diagnostic]:
        """Report the images that no material has used, once everything is imported."""
        files = (str(file) for folder in self.image_folders for file in folder.files)
        unused = (file for file in files if file not in self.used and file not in self.used_by_sets)
        found = [diagnostic("unused-file", display_path(file), "no material uses it") for file in unused]
        return found + self.undecodable_images()

    def undecodable_images(self) -> list[Diagnostic]:
        """Report the images in unsupported formats that no document refers to, once everything is imported."""
        message, hint = "horsemat does not read this kind of image", "if it is a map, save it as PNG or EXR"
        unread = (file for file in dict.fromkeys(self.undecodable) if file not in self.used)
        return [diagnostic("unused-file", display_path(file), message, hint) for file in unread]


class _Scan(NamedTuple):
    """The result of the C library's scan of one source."""

    source: PathSource
    entries: list[FileEntry]
    others: list[str]
    """The source's files other than material files, relative to `folder`."""
    folder: Path
    is_reported: bool = False
    """Whether an error has been reported that may explain why the source has no materials."""


def _library_entries(library: _native.Handle, options: LoadOptions) -> list[FileEntry]:
    table = _native.call_for_bytes("library_table", library)
    # Paths are in the file system's encoding, and names in UTF-8.
    paths = os.fsdecode(table).split("\0")[:-1]
    texts = table.decode(errors="surrogateescape").split("\0")[:-1]
    rows = zip(paths[0::5], paths[1::5], paths[2::5], texts[3::5], texts[4::5], strict=True)
    return [
        FileEntry(key, file, root, name if shader else None, shader or None, options, library)
        for key, file, root, name, shader in rows
    ]


def _names_mentioned_in(file: str) -> set[str]:
    """Split a broken material file into strings that may be the file names of its textures."""
    with contextlib.suppress(OSError):
        if Path(file).is_file():
            with Path(file).open("rb") as opened:
                text = opened.read(_MAX_MATERIAL_BYTES).decode(errors="replace").replace("\0", "").lower()
            return set(re.split(r"""["'\\/]""", text))
    return set()


def is_importable(path: Path) -> bool:
    """Tell by its suffix whether a file is a document of another format, an archive or an image."""
    suffix = path.suffix.lower()
    return suffix in MATERIAL_READERS or suffix in IMAGE_SUFFIXES or suffix == ARCHIVE_SUFFIX


class _Finder:
    """Fills in a Discovery from its sources."""

    def __init__(self, found: Discovery, output: Path | None, as_models: bool, with_shaders: bool) -> None:
        self._found = found
        self._output = output
        self._as_models = as_models
        self._with_shaders = with_shaders
        self._keys = UniqueNames()
        self._material_keys = UniqueNames()
        self._seen: set[str] = set()
        self._folders: dict[tuple[str, Path], ImageFolder] = {}

    def _is_new(self, path: str) -> bool:
        is_new = path not in self._seen
        self._seen.add(path)
        return is_new

    def _scan(self, source: PathSource) -> _Scan:
        path = source.path
        if os.path.exists(path) and not is_folder(path) and path.suffix.lower() != ".json":  # noqa: PTH110 (never raises)
            return _Scan(source, [], [path.name], Path(tidy_path(path.parent)))
        diagnostics: list[Diagnostic] = []
        entries: list[FileEntry] = []
        files: dict[str, list[str]] = {"others": [], "textures": []}
        with contextlib.suppress(InputError):  # `diagnostics` has the cause
            with _native.reporting(diagnostics) as report:
                library = _native.create(
                    "library", "library_load", source.options.desc(report, lists_files=1)
                )
            entries = _library_entries(library, source.options)
            files = _native.call_for_json("library_files", library)
        self._found.used.update(map(absolute, files["textures"]))
        others = sorted(without_generated(files["others"]), key=lambda each: each.split("/"))
        skipped: set[str] = set()
        if source.edits or self._as_models:
            skipped = {each.file for each in entries if each.key in source.edits or self._as_models}
        if self._output and is_inside(self._output, path):
            skipped |= {each.file for each in entries if is_inside(each.file, self._output)}
            entries = [each for each in entries if not is_inside(each.file, self._output)]
            others = [each for each in others if not is_inside(path / each, self._output)]
        kept = [each for each in diagnostics if each.code != "no-materials" and each.file not in skipped]
        self._found.diagnostics += kept
        return _Scan(
            source, [] if self._as_models else entries, others, Path(tidy_path(path)), bool(errors_in(kept))
        )

    def _add_entries(self, scan: _Scan) -> None:
        may_repeat = len(self._found.sources) > 1
        if not may_repeat and not scan.source.edits:
            self._found.entries += scan.entries
            return
        for entry in scan.entries:
            if may_repeat and not self._is_new(absolute(entry.file)):
                continue
            edited = scan.source.edits.get(entry.key)
            if edited is None:
                self._found.entries.append(entry)
            else:
                self._found.entries.append(replace(ObjectEntry.of(entry.key, edited), file=entry.file))

    def _is_wanted(self, suffix: str, is_named: bool) -> bool:
        if self._as_models:
            return suffix in MODEL_READERS
        if suffix in MATERIAL_READERS:
            return is_named or suffix not in MATERIAL_READERS[suffix].indirect_suffixes
        return (
            suffix in IMAGE_SUFFIXES
            or suffix == ARCHIVE_SUFFIX
            or (self._with_shaders and suffix == SHADER_SUFFIX)
        )

    def _may_read(self, scan: _Scan, relative: str) -> bool:
        """Tell whether a file may be read, and report a link that leads outside. C has checked its folders already."""
        path = f"{scan.folder}/{relative}"
        boundary = scan.source.options.boundary
        if not boundary or not os.path.islink(path) or not os.path.exists(path) or boundary.allows(path):  # noqa: PTH110, PTH114 (called for each file)
            return True
        message = f'"{posixpath.basename(relative)}" leads outside the sources'
        self._found.diagnostics.append(
            diagnostic("outside-sources", display_path(path), message, outside_advice(path))
        )
        return False

    def _report_unread_models(self, scan: _Scan) -> None:
        for relative in scan.others:
            suffix = suffix_of(relative)
            if is_unread_model(suffix, self._as_models):
                path = scan.folder / relative
                if self._is_new(str(path)):
                    self._found.diagnostics.append(unread_model(path, self._as_models))
            elif suffix == ".material" and not self._as_models:  # most of Godot's other binaries are meshes
                path = scan.folder / relative
                if not path.is_symlink() and is_godot_binary(path) and self._is_new(str(path)):
                    self._found.diagnostics.append(godot_binary("unused-file", path))

    def _add_others(self, scan: _Scan) -> bool:
        """Sort a source's other files into documents, images and shaders. Return whether there are any."""
        is_named = not is_folder(scan.source.path)
        wanted = [each for each in scan.others if self._is_wanted(suffix_of(each), is_named)]
        if not is_named and not self._as_models:
            self._found.undecodable += (
                str(scan.folder / each) for each in scan.others if suffix_of(each) in UNDECODABLE_SUFFIXES
            )
        if not is_named:
            self._report_unread_models(scan)
        documents = []
        by_folder: dict[str, list[str]] = defaultdict(list)
        for relative in wanted:
            folder, _, name = relative.rpartition("/")
            if not self._is_new(os.path.join(scan.folder, relative.replace("/", os.sep))):  # noqa: PTH118 (called for each file)
                continue
            if not self._may_read(scan, relative):
                continue
            if suffix_of(name) in IMAGE_SUFFIXES:
                by_folder[folder].append(name)
            elif suffix_of(name) == SHADER_SUFFIX:
                self._found.shaders.append(scan.source.path if is_named else scan.source.path / relative)
            else:
                documents.append((folder, scan.folder / relative))
        for folder, names in by_folder.items():
            self._add_images(scan, folder, names, is_named)
        self._add_documents(scan.source, documents, is_named)
        return bool(wanted)

    def _add_images(self, scan: _Scan, folder: str, names: list[str], is_named: bool) -> None:
        """Add the images of one folder, unless material files use them all."""
        path = scan.folder / folder
        if is_named or any(f"{path}{os.sep}{name}" not in self._found.used for name in names):
            fresh = ImageFolder(folder, path, scan.source, is_in_library=bool(scan.entries))
            self._folders.setdefault((folder, path), fresh).files.extend(path / name for name in names)
        # A folder that has only thumbnails reserves no key, or it would rename the document that they show.
        if not self._as_models and any(read_signature(str(path / name)) is None for name in names):
            self._keys.reserve([folder])

    def _add_documents(self, source: PathSource, documents: list[tuple[str, Path]], is_named: bool) -> None:
        """Add an import job for each document, which is given with its folder relative to the source."""
        if not self._as_models:
            self._keys.reserve(folder for folder, _ in documents)
        skipped = {} if is_named else dict(skipped_companions(file for _, file in documents))
        self._found.diagnostics += skipped.values()
        for folder, file in documents:
            if file in skipped:
                continue
            reader = MATERIAL_READERS.get(file.suffix.lower())
            is_one = bool(reader and reader.holds_one_material)
            keys = self._material_keys if is_one else self._keys
            key = keys.claim(posixpath.join(folder, safe_filename(file.stem)))
            self._found.documents.append(ImportJob(key, file, reader, source, is_one_material=is_one))

    def _collect_unused_images(self) -> None:
        """List the folders with unused images. Thumbnails do not count, nor do images used through another path."""
        found = self._found
        if not self._folders:
            return
        real = set(map(os.path.realpath, found.used))
        # An image also counts as used if it has a missing texture's name, or if a broken material mentions it.
        mentioned = {Path(each).name.lower() for each in real if not os.path.isfile(each)}  # noqa: PTH113 (never raises)
        for entry in found.entries:
            if not entry.is_sound:
                mentioned |= _names_mentioned_in(entry.file)
        for folder in self._folders.values():
            folder.files = [each for each in folder.files if read_signature(str(each)) is None]
            for file in folder.files if real or mentioned else ():
                if os.path.realpath(file) in real or (
                    folder.is_in_library and file.name.lower() in mentioned
                ):
                    found.used.add(str(file))
            if any(str(file) not in found.used for file in folder.files):
                found.image_folders.append(folder)

    def _add_patterns(self) -> None:
        """Add the patterns in the house rules of each source that may hold a texture set."""
        found = self._found
        archives = (job for job in found.documents if job.reader is None)
        paths = dict.fromkeys(
            [*(each.source.path for each in found.image_folders), *(job.source.path for job in archives)]
        )
        if not paths:
            return
        from .config import Configs

        configs = Configs()
        for path in paths:
            own = configs.of_folder(str(path if is_folder(path) else path.parent)).table.get("patterns", {})
            found.patterns |= {
                pattern: role for pattern, role in own.items() if pattern not in found.patterns
            }
        found.diagnostics += configs.diagnostics

    def find(self) -> None:
        found = self._found
        scans = []
        for source in found.sources:
            if isinstance(source, PathSource):
                scans.append(self._scan(source))
                self._add_entries(scans[-1])
            else:
                found.entries.append(source)
        if any(scan.others for scan in scans):
            self._material_keys.reserve(each.key for each in found.entries)
            self._keys.reserve(
                name for each in found.entries for name in (each.key, posixpath.dirname(each.key))
            )
        for scan in scans:
            has_others = self._add_others(scan)
            if not has_others and not scan.entries and not scan.is_reported:
                found.diagnostics.append(_no_materials_error(scan.source.path, self._as_models))
        self._collect_unused_images()
        self._add_patterns()


def _no_materials_error(path: Path, as_models: bool) -> Diagnostic:
    file = display_path(path)
    if path.suffix.lower() == SHADER_SUFFIX:
        hint = f'a material file can be just {{"shader": "{path.name}"}}'
        return diagnostic("no-materials", file, "this is a shader, and not a material", hint)
    if is_godot_binary(path):
        return godot_binary("no-materials", path)
    subject = "this folder holds no" if is_folder(path) else "this is not a"
    if as_models:
        return diagnostic("no-materials", file, f"{subject} glTF, GLB, OBJ or USD file")
    message = f"{subject} material, glTF, MTL, MaterialX, USD, Godot, Unity, zip or image file"
    return diagnostic("no-materials", file, message, f"material files are named NAME{MATERIAL_SUFFIX}")


def discover(
    sources: Sequence[Source],
    *,
    patterns: Mapping[str, str] | None = None,
    output: Path | None = None,
    as_models: bool = False,
    with_shaders: bool = False,
) -> Discovery:
    """Find the materials in some sources. A file that is in several sources is listed once.

    `output` is a folder to skip if it lies inside a source. `as_models` finds only model files, to be drawn whole.
    `with_shaders` also finds shader files.
    """
    found = Discovery(sources, dict(patterns or {}))
    _Finder(found, output, as_models, with_shaders).find()
    return found
