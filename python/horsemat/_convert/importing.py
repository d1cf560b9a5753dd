"""Reading sources, and doing something with each material in them where it was read."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from .._codes import diagnostic
from .._errors import Error, InputError
from .._files import absolute, shown, stamp_of
from .._material import Material
from .._parallel import Spreader, Where
from .._report import Diagnostic
from .._workers.context import Lost, checkpoint
from . import formats
from .archive import unpacked
from .extras import MissingExtra, require
from .names import Names, safe
from .options import Options
from .reading import Pending, Reading, Tiled
from .sources import PICTURES, Found, Source
from .surface import Surface

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Imported:
    """`group` is its source's key, and `errors` are those that still left a material, such as a missing texture."""

    key: str
    group: str
    surface: Surface
    reading: Reading
    errors: list[Diagnostic]


@dataclass
class Outcome(Generic[_Result]):
    results: list[_Result] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    awaited: set[str] = field(default_factory=set)
    """The file names in a source that needs an optional package. They are not taken for sets meanwhile."""


# Below both, workers would take longer to start than they save.
_MANY_SOURCES, _MANY_BYTES = 24, 8 << 20


def where_to_read(sources: Sequence[Source]) -> Where:
    """Never on threads, which gain little on Python's work, and which USD does not like."""
    files = (
        each.path for source in sources for each in (source.textures.maps if source.textures else [source])
    )
    is_large = len(sources) >= _MANY_SOURCES or sum(sum(stamp_of(each)[:1]) for each in files) >= _MANY_BYTES
    return "workers" if is_large and len(sources) > 1 else "here"


def failure(error: Exception, reading: Reading) -> list[Diagnostic]:
    if isinstance(error, InputError) and error.diagnostics:
        return [each for each in error.diagnostics if each.severity == "error"]
    if isinstance(error, RecursionError):
        return list(reading.error("it nests too deeply", code="limit-exceeded").diagnostics)
    codes: dict[type, str] = {
        MissingExtra: "missing-extra",
        Lost: "worker-lost",
        InputError: "unreadable-image",
    }
    if type(error) in codes:
        return list(reading.error(str(error), code=codes[type(error)]).diagnostics)
    if isinstance(error, Error):  # such as having no device, which would fail every source
        raise error
    message = f"horsemat failed on it: {type(error).__name__}: {error}"
    return list(
        reading.error(message, "this is a fault in horsemat, or in a package that it uses").diagnostics
    )


def _preload_usd(found: Found) -> None:
    """Importing USD deadlocks if another thread loads a library meanwhile, as an executor's may."""
    if any(each.path.suffix.lower().startswith((".usd", ".zip")) for each in found.documents):
        with contextlib.suppress(MissingExtra):
            require("pxr.UsdUtils")


def _check_metadata(surface: Surface, reading: Reading) -> None:
    """Other formats allow NaN, null characters and any depth."""
    try:
        if surface.metadata is not None:
            Material("Unlit", metadata=surface.metadata)
    except Error as error:
        cause = error.diagnostics[0].message if error.diagnostics else error
        reading.note("dropped-feature", f"its extras are left out: {cause}")
        surface.metadata = None


def build(pending: Pending, reading: Reading, *, is_trusted: bool = False) -> Surface:
    reading.material = pending
    surface = pending.build()
    surface.name = pending.name.encode(errors="replace").decode().replace("\0", "")
    if not is_trusted:
        surface.bring_into_range(reading.note)
        _check_metadata(surface, reading)
    return surface


def _pictures_named_in(reading: Reading) -> set[str]:
    with contextlib.suppress(InputError):
        text = reading.contents().decode(errors="replace")
        return {each for each in re.split(r'["@/\\]', text) if each.lower().endswith(PICTURES)}
    return set()


def _lost(source: Source, cause: str) -> Outcome[Any]:
    return Outcome(diagnostics=[diagnostic("worker-lost", source.path, cause)])


@dataclass(frozen=True)
class Importer(Generic[_Result]):
    """It can be pickled, if the action can."""

    action: Callable[[Imported], _Result]
    options: Options
    archive: Path | None = None
    """Where the zip file that is being read was unpacked."""
    prefix: str = ""

    def _list(self, source: Source, reading: Reading) -> Any:
        """Its Pending materials."""
        if source.origin or source.textures:
            return formats.module("native" if source.origin else "texture_set").read(
                reading, source.origin or source.textures
            )
        name = formats.READERS[source.path.suffix.lower()]
        read = formats.module(name).read
        return read(reading, self.options.shader) if name == "mtl" else read(reading)

    def _one(self, source: Source, pending: Pending, reading: Reading, names: Names) -> list[_Result]:
        start = len(reading.diagnostics)
        try:
            reading.material = pending
            checkpoint(f"{source.key}: {pending.name} {pending.place}")
            surface = build(pending, reading, is_trusted=bool(source.origin))
            stem = names.claim(safe(surface.name))
            surface.name = surface.name if stem == safe(surface.name) else stem
            key = (
                source.key + f".{reading.tile}" * bool(reading.tile)
                if source.is_single
                else f"{source.key}/{stem}"
            )
            errors = [each for each in reading.diagnostics[start:] if each.severity == "error"]
            return [self.action(Imported(key, source.key, surface, reading, errors))]
        except Tiled as tiled:
            del reading.diagnostics[start:]
            reading.note(
                "approximated", f"each UDIM tile becomes a material: {', '.join(map(str, tiled.tiles))}"
            )
            results = []
            for tile in tiled.tiles:
                reading.tile = tile
                results += self._one(source, replace(pending, name=f"{pending.name}.{tile}"), reading, names)
            return results
        except Exception as error:
            reading.diagnostics += failure(error, reading)
            return []
        finally:
            reading.material = reading.tile = None

    def _archive(self, source: Source, reading: Reading, outcome: Outcome[_Result]) -> None:
        with unpacked(reading) as folder:
            found = Found()
            found.add(folder)
            for nested in [each for each in found.documents if each.path.suffix.lower() == ".zip"]:
                found.documents.remove(nested)
                reading.note("unused-file", f'the archive "{nested.path.name}" in it is not opened')

            for inner in replace(self, archive=folder, prefix=source.key).walk(
                found, Spreader(None, 1, None)
            ):
                outcome.results += inner.results
                for each in inner.diagnostics:
                    file = absolute(each.file).replace(str(folder), shown(source.path))
                    reading.diagnostics.append(
                        replace(each, file=file, message=each.message.replace(f"{folder}/", ""))
                    )

    def run(self, source: Source) -> Outcome[_Result]:
        reading, outcome = Reading(source.path, self.archive), Outcome[_Result]()
        try:
            if source.path.suffix.lower() == ".zip":
                self._archive(source, reading, outcome)
            else:
                names = Names()
                for pending in self._list(source, reading):
                    outcome.results += self._one(source, pending, reading, names)
        except Exception as error:
            reading.diagnostics += failure(error, reading)
            if isinstance(error, MissingExtra):
                outcome.awaited = _pictures_named_in(reading)
        if not outcome.results and not any(each.severity == "error" for each in reading.diagnostics):
            reading.note("unused-file", "it holds no material that horsemat knows")
        return Outcome(outcome.results, reading.diagnostics, reading.used, outcome.awaited)

    def walk(self, found: Found, spread: Spreader) -> Iterator[Outcome[_Result]]:
        """The documents, then the sets of pictures that they leave, and last a list of what is unused."""

        def run_all(sources: list[Source]) -> Iterator[Outcome[_Result]]:
            placed = [replace(each, key=posixpath.join(self.prefix, each.key)) for each in sources]
            for outcome in spread(self.run, placed, _lost, "here" if self.archive else where_to_read(placed)):
                used.update(outcome.used)
                awaited.update(outcome.awaited)
                yield outcome

        if spread.executor:
            _preload_usd(found)
        used, awaited = set[str](), set[str]()
        yield from run_all(found.documents)
        used.update(
            absolute(file) for files in found.pictures.values() for file in files if file.name in awaited
        )
        yield from run_all(found.sets(used, self.options.patterns))
        yield Outcome(diagnostics=found.diagnostics + found.unused(used))
