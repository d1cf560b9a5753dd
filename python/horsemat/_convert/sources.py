"""Finding what can be imported among files and folders. Nothing here reads a file, or needs NumPy."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .._codes import diagnostic
from .._document import SUFFIX
from .._files import absolute, each_file_under, files_under, is_folder, is_inside, shown
from .._image import FOREIGN_SUFFIXES, SUFFIXES
from .._library import Entry
from .._origin import Origin
from .._report import Diagnostic
from .._signature import recorded
from .formats import READERS
from .names import Names, safe
from .naming import TextureSet, group

MODELS = (".gltf", ".glb", ".obj")
PICTURES = (*SUFFIXES, *FOREIGN_SUFFIXES)
_DOCUMENTS = (*READERS, ".zip")


def is_importable(path: Path) -> bool:
    return path.suffix.lower() in (*_DOCUMENTS, *PICTURES) and not is_folder(path)


def is_foreign(path: Path) -> bool:
    if not is_folder(path):
        return is_importable(path)
    has_materials = any(each.name.lower().endswith(SUFFIX) for each in each_file_under(path, [".json"]))
    return not has_materials and any(each_file_under(path, (*_DOCUMENTS, *PICTURES)))


@dataclass(frozen=True)
class Source:
    """One job's worth. A document's materials go under its `key`; a material file or a set is its key."""

    key: str
    path: Path
    origin: Origin | None = None
    textures: TextureSet | None = None

    @property
    def is_single(self) -> bool:
        return bool(self.origin or self.textures)


def _is_companion(document: Path, pictures: Iterable[Path]) -> bool:
    """ambientCG packs a MaterialX and a USD file with each set, which only say again what its names do."""
    is_named_so = document.suffix.lower() not in MODELS and re.search(r"(?i)_\d+K-(JPG|PNG)$", document.stem)
    return bool(is_named_so) and any(each.stem.startswith(f"{document.stem}_") for each in pictures)


@dataclass
class Found:
    documents: list[Source] = field(default_factory=list)
    pictures: dict[tuple[str, Path], list[Path]] = field(default_factory=lambda: defaultdict(list))
    """By the key and the path of their folder."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    count: int = 0
    """Of the documents and, once they are known, the sets."""
    _names: Names = field(default_factory=Names)
    _seen: set[str] = field(default_factory=set)

    def _is_new(self, path: Path | str) -> bool:
        count = len(self._seen)
        self._seen.add(absolute(path))
        return len(self._seen) > count

    def add_materials(self, entries: Iterable[Entry]) -> None:
        for entry in (each for each in entries if self._is_new(each.file)):
            self.documents.append(
                Source(self._names.claim(entry.key), entry.path.absolute(), entry.origin.absolute())
            )
            self.count += 1

    def reserve(self, keys: Iterable[str]) -> None:
        """For material files that are handled elsewhere."""
        self._names.reserve(name for key in keys for name in (key, posixpath.dirname(key)))

    def add(
        self, source: Path, *, models: bool = False, with_pictures: bool = True, excluding: Path | None = None
    ) -> int:
        """Returns how many files it has. In a folder, an OBJ file's materials are found by their MTL file."""
        wanted = (
            MODELS
            if models
            else [each for each in _DOCUMENTS if each != ".obj"] + [*PICTURES] * with_pictures
        )
        source = Path(absolute(source))  # for workers that are elsewhere
        top, files = (source, files_under(source, wanted)) if is_folder(source) else (source.parent, [source])
        if excluding and is_inside(excluding, source):
            files = [each for each in files if not is_inside(each, excluding)]
        folders = {each: "/".join(each.relative_to(top).parts[:-1]) for each in files if self._is_new(each)}
        for file, folder in folders.items():
            if file.suffix.lower() in PICTURES and not models:
                self.pictures[folder, file.parent].append(file)
        self._names.reserve(folders.values() if not models else ())
        for file, folder in folders.items():
            if _is_companion(file, self.pictures.get((folder, file.parent), ())):
                self.diagnostics.append(
                    diagnostic("unused-file", shown(file), "the set beside it says the same")
                )
            elif models or file.suffix.lower() not in PICTURES:
                self.documents.append(
                    Source(self._names.claim(posixpath.join(folder, safe(file.stem))), file)
                )
                self.count += 1
        return len(files)

    def sets(self, used: Container[str], patterns: Mapping[str, str]) -> list[Source]:
        """But for those that share a file with a document, which says better how they go together."""
        sources, names = [], Names(each.key for each in self.documents if each.is_single)
        for (folder, path), files in self.pictures.items():
            for found in group((each for each in files if recorded(str(each)) is None), patterns):
                if not any(absolute(each.path) in used for each in found.maps):
                    name = found.name if found.name[:1] not in "." else Path(absolute(path)).name + found.name
                    key = names.claim(posixpath.join(folder, safe(name)))
                    sources.append(Source(key, found.maps[0].path, textures=TextureSet(name, found.maps)))
        self.count += len(sources)
        return sources

    def unused(self, used: Container[str]) -> list[Diagnostic]:
        files = (file for files in self.pictures.values() for file in files if absolute(file) not in used)
        return [diagnostic("unused-file", shown(file), "no material uses it") for file in files]
