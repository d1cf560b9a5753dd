"""Writing the contact sheets of a run."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from horsemat._base.errors import InputError
from horsemat._base.files import absolute
from horsemat._base.signature import read_signature, require_replaceable, write_signed
from horsemat._model.image import Image, encode_image
from horsemat._render.contact_sheet import Badge, contact_sheet
from horsemat._render.options import image_size
from horsemat._report.catalog import diagnostic
from horsemat._tools.source_files import files_of, source_refusal

from .batch import BatchResult
from .run import ThumbnailRun

_PER_SHEET = 120
_MAX_TILE = 256
_FAILED = Badge("failed", (255, 92, 92))
_LOSSY = Badge("lossy", (255, 190, 60))


class _Tile(NamedTuple):
    material: BatchResult
    name: str | None
    """The name of its thumbnail, or None if rendering failed."""
    badge: Badge | None

    @property
    def label(self) -> str:
        return self.name.rpartition(".")[0] if self.name else self.material.key

    @property
    def caption(self) -> list[str]:
        """Its name, and below that its folder, unless they are the same."""
        return list(dict.fromkeys(self.label.split("/")[::-1][:2]))


def _keys_with_stand_ins(run: ThumbnailRun) -> Iterator[str]:
    """Yield the keys of the material files with a missing texture, whether their own or inherited."""
    files = {absolute(each.file) for each in run.found.diagnostics if each.code == "texture-stand-in"}
    for entry in run.found.entries:
        if entry.is_sound and (files or entry.boundary is None):
            with contextlib.suppress(InputError):
                material = entry.resolve()
                defining_files = {
                    absolute(material.locate("parameters", each.name).file) for each in material.textures
                }
                if defining_files & files or not all(map(os.path.exists, files_of(material))):
                    yield entry.key


def _tiles(run: ThumbnailRun) -> Iterator[_Tile]:
    with_stand_ins = set(_keys_with_stand_ins(run))
    for result in run.results:
        badge = _LOSSY if result.is_lossy or result.key in with_stand_ins else None
        yield from (_Tile(result, name, badge) for name in result.names)
        if len(result.names) < len(run.batch.specs):
            yield _Tile(result, None, _FAILED)


def _image_of(tile: _Tile, run: ThumbnailRun) -> Image:
    import PIL.Image

    if tile.name is None:
        image = PIL.Image.new("RGBA", image_size(run.batch.specs[0].options), (*_FAILED.color, 24))
    else:
        with PIL.Image.open(Path(run.batch.folder, tile.name)) as file:
            image = file.convert("RGBA")
    image.thumbnail((_MAX_TILE, _MAX_TILE))
    return Image(image)


def _write_sheet(run: ThumbnailRun, tiles: list[_Tile], result: BatchResult) -> None:
    batch, name, path = run.batch, result.key, Path(result.file)
    shown = [
        (each.label, each.badge, each.name and read_signature(f"{batch.folder}/{each.name}"))
        for each in tiles
    ]
    digest = hashlib.blake2b(batch.specs[0].settings + ascii(shown).encode(), digest_size=8).hexdigest()
    if not batch.redraws and read_signature(str(path)) == digest:
        result.up_to_date.append(name)
    elif batch.guard.must_defer(str(path)) and run.is_source(name):
        result.diagnostics.append(source_refusal(batch.folder, path))
    else:
        if not batch.force:
            require_replaceable(path)
        images = [(each.caption, _image_of(each, run)) for each in tiles]
        sheet = contact_sheet(images, badges=[each.badge for each in tiles])
        write_signed(path, encode_image(sheet, ".png"), digest)
        result.written.append(name)


def write_sheets(run: ThumbnailRun) -> list[BatchResult]:
    """Write the contact sheets. Return a result for each, with its file name as the key."""
    tiles = list(_tiles(run))
    taken = {each.name for each in tiles}
    results = []
    for number, start in enumerate(range(0, len(tiles), _PER_SHEET), 1):
        name = "contact-sheet.png" if number == 1 else f"contact-sheet-{number}.png"
        sheet_tiles = tiles[start : start + _PER_SHEET]
        result = BatchResult(
            name, str(Path(run.batch.folder, name)), shown=[each.material for each in sheet_tiles]
        )
        results.append(result)
        try:
            if name in taken:
                raise InputError("a material's thumbnail has this name")
            _write_sheet(run, sheet_tiles, result)
        except (InputError, OSError) as error:
            result.diagnostics.append(diagnostic("write-failed", result.file, str(error)))
    return results
