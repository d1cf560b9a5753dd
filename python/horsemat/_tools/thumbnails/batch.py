"""Rendering one material's thumbnails. Everything here can be pickled, so that any executor can run it."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import DeviceError, Error, InputError, UsageError
from horsemat._base.extras import MissingDecoder
from horsemat._base.files import StrPath, content_hash
from horsemat._base.signature import read_signature, require_replaceable, write_signed
from horsemat._base.workers.context import WorkerLost, checkpoint, this_worker
from horsemat._formats.registry import has_up_axis
from horsemat._model.handle import MaterialHandle
from horsemat._model.image import Image, is_blank
from horsemat._model.material import handle_of, resolve_material
from horsemat._model.scene import Scene
from horsemat._render.options import TranslatedOptions, translate
from horsemat._render.renderer import (
    FRAMING_ADVICE,
    NOTHING_IN_VIEW,
    Device,
    Renderer,
    default_renderer,
    draw,
    is_out_of_sight,
)
from horsemat._report.catalog import diagnostic
from horsemat._report.codes import Code
from horsemat._sources.discovery import ImportJob
from horsemat._sources.entries import Entry
from horsemat._tools.source_files import files_of, source_refusal

from .guard import OverwriteGuard
from .specs import ThumbnailSpec

_CODES_BY_ERROR: dict[type[InputError], Code] = {WorkerLost: "worker-lost", MissingDecoder: "missing-extra"}


class _Subject:
    """The subject of a thumbnail: one material, or a model with its materials and the hashes of its files."""

    def __init__(
        self,
        drawn: MaterialHandle | Scene,
        materials: list[MaterialHandle],
        cache: str | None,
        hashes: Iterable[str] = (),
        is_upright: bool = False,
    ) -> None:
        self.drawn = drawn
        self.is_upright = is_upright
        """Whether its file format defines the up axis, so that the camera's `up_axis` is ignored."""
        self._materials = materials
        self._cache = cache
        self._hashes = hashes
        self._stamps = [each.file_stamp() for each in materials]
        self._digest = ""

    def digest(self) -> str:
        """Hash everything that affects its appearance. This reads its textures, unless rendering already has."""
        if not self._digest:
            self._digest = repr([*self._hashes, *(each.digest(self._cache) for each in self._materials)])
        return self._digest

    def has_changed(self) -> bool:
        """Tell whether a texture's file has changed since it was loaded."""
        return any(self._stamps) and self._stamps != [each.file_stamp() for each in self._materials]


@dataclass
class BatchResult:
    """The outcome for the thumbnails of one material, model or contact sheet.

    Thumbnails are named by their paths relative to the output folder.
    """

    key: str
    file: str
    source: Path | None = None
    """The file or folder that it was found in, if it is not a Material in memory."""
    written: list[str] = field(default_factory=list)
    up_to_date: list[str] = field(default_factory=list)
    deferred: list[str] = field(default_factory=list)
    """Existing files at its output paths that may be sources. If there are any, nothing was rendered yet."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    used: list[StrPath] = field(default_factory=list)
    """The files that a model is made of."""
    is_lossy: bool = False
    """Whether a feature was dropped from it, or a texture was replaced by magenta."""
    shown: list[BatchResult] = field(default_factory=list)
    """For a contact sheet, the materials that it shows."""

    @property
    def names(self) -> list[str]:
        return sorted(self.written + self.up_to_date)


def lost_thumbnail(key: str, file: StrPath, cause: str) -> BatchResult:
    return BatchResult(key, str(file), diagnostics=[diagnostic("worker-lost", file, cause)])


@functools.cache
def _gpus_of_same_backend(first: Device) -> list[int]:
    """List the indices of the GPUs that have the same backend and platform as this device."""
    similar = (
        each
        for each in Renderer.devices()
        if (each.backend, each.platform) == (first.backend, first.platform)
    )
    return [each.index for each in similar if each.name and not each.software]


def _open_renderer(backend: str | None, device: int | str | None) -> Renderer:
    """Open the chosen device. If the user chose none, the workers are assigned to the GPUs in turn."""
    renderer = default_renderer(backend, device)
    is_chosen = device is not None or os.environ.get("HORSEMAT_DEVICE")
    if is_chosen or this_worker.number == 0 or renderer.device.software:  # listing devices is slow
        return renderer
    gpus = _gpus_of_same_backend(renderer.device)
    index = gpus[this_worker.number % len(gpus)]
    return renderer if index == renderer.device.index else default_renderer(backend, index)


@dataclass(frozen=True)
class BatchRenderer:
    """Renders thumbnails with the settings of one run. Its paths are absolute."""

    folder: str
    specs: list[ThumbnailSpec]
    force: bool
    backend: str | None
    device: int | str | None
    cache: str | None
    guard: OverwriteGuard
    variant: str | None = None
    """The material variant in which models are rendered."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @property
    def redraws(self) -> bool:
        """Whether even the thumbnails that are up to date are rendered again."""
        return self.force or self.cache is None

    @functools.cached_property
    def _options(self) -> dict[str, TranslatedOptions]:
        """The translated options of each spec, by its ending. An unreadable environment fails the whole run."""
        try:
            return {spec.ending: translate(spec.options) for spec in self.specs}
        except InputError as error:
            raise UsageError(str(error)) from None

    def load_options(self) -> None:
        """Prefilter the environment and load the shapes now. They stay cached in this process."""
        _ = self._options

    @functools.cached_property
    def _renderer(self) -> Renderer:
        """The renderer, which is opened while the environment is prefiltered. An error in either fails the run."""

        def open_quietly() -> None:
            with contextlib.suppress(Error):  # it is opened again below, where the error can be raised
                _open_renderer(self.backend, self.device)

        opening = threading.Thread(target=open_quietly)
        opening.start()
        try:
            self.load_options()
        finally:
            opening.join()
        return _open_renderer(self.backend, self.device)

    def _is_empty(
        self, subject: _Subject, spec: ThumbnailSpec, options: TranslatedOptions, image: Image
    ) -> bool:
        """Tell whether the subject is absent from an image. With a background, this needs another render."""
        if not options.has_scenery:
            return is_blank(image)
        may_miss = isinstance(subject.drawn, Scene) or spec.options.get("camera") is not None
        return may_miss and is_out_of_sight(self._renderer, subject.drawn, options)

    def _render_to_file(self, subject: _Subject, result: BatchResult, spec: ThumbnailSpec) -> None:
        key = result.key
        target = f"{self.folder}/{key}{spec.ending}"
        if not self.force:
            require_replaceable(target)
        renderer = self._renderer
        images = []
        is_empty = True
        for frame in range(spec.frames):
            if frame or spec is not self.specs[0]:
                checkpoint(key)  # each image has the whole time limit
            options = self._options[spec.ending] if spec.frames == 1 else translate(spec.frame_options(frame))
            if subject.is_upright:
                options = options.with_fields(up_axis=0)
            images.append(draw(renderer, subject.drawn, options))
            is_empty = is_empty and self._is_empty(subject, spec, options, images[-1])
        if is_empty:
            message = f"{key}{spec.ending}: {NOTHING_IN_VIEW}"
            result.diagnostics.append(diagnostic("empty-image", result.file, message, FRAMING_ADVICE))
        digest = spec.digest(subject.digest())
        # If a texture changed meanwhile, the image may show either version, so its signature must match neither.
        write_signed(target, spec.encode(images), "" if subject.has_changed() else digest)

    def _draw_outdated(self, subject: _Subject, result: BatchResult) -> None:
        outdated = {}
        for spec in self.specs:
            name = result.key + spec.ending
            signature = None if self.redraws else read_signature(f"{self.folder}/{name}")
            if signature and signature == spec.digest(subject.digest()):
                result.up_to_date.append(name)
            else:
                outdated[name] = spec
        result.deferred = [name for name in outdated if self.guard.must_defer(f"{self.folder}/{name}")]
        if result.deferred:
            return
        for name, spec in outdated.items():
            if name in self.guard.refused:
                result.diagnostics.append(source_refusal(result.file, Path(self.folder, name)))
            else:
                self._render_to_file(subject, result, spec)
                result.written.append(name)

    def _draw(self, key: str, file: StrPath, load: Callable[[], _Subject]) -> BatchResult:
        """Render every thumbnail of one subject. An error that affects all subjects, such as no device, is raised."""
        result = BatchResult(key, str(file))
        if not self.guard.wants(key):
            return result
        try:
            if key in this_worker.fatal_steps:
                raise WorkerLost(this_worker.fatal_steps[key])
            self._draw_outdated(load(), result)
        except InputError as error:
            code: Code = _CODES_BY_ERROR.get(type(error), "render-failed")
            result.diagnostics += errors_in(error.diagnostics) or [diagnostic(code, file, str(error))]
        except DeviceError as error:
            if self._renderer.device.backend != "cpu":  # the CPU backend can still render other materials
                raise
            result.diagnostics.append(diagnostic("render-failed", file, str(error)))
        return result

    def _load(self, entry: Entry) -> _Subject:
        handle = entry.handle()
        return _Subject(handle, [handle], self.cache)

    def is_up_to_date(self, entry: Entry) -> bool:
        if self.redraws:
            return False
        signatures = [read_signature(f"{self.folder}/{entry.key}{spec.ending}") for spec in self.specs]
        if not all(signatures):
            return False
        try:
            digest = self._load(entry).digest()
        except InputError:
            return False
        return signatures == [spec.digest(digest) for spec in self.specs]

    def draw_material(self, entry: Entry) -> BatchResult:
        return self._draw(entry.key, entry.file, functools.partial(self._load, entry))

    def draw_model(self, job: ImportJob) -> BatchResult:
        from horsemat._sources.importer import with_stand_ins
        from horsemat._sources.models import load_model

        notes: list[Diagnostic] = []
        used: list[StrPath] = []

        def load() -> _Subject:
            model = load_model(job.source.options.at(job.path), self.variant, is_batch=True)
            notes.extend(with_stand_ins(model.diagnostics, job.source.options))
            used.extend(model.files)
            used.extend(file for each in model.materials for file in files_of(resolve_material(each)))
            materials = list(map(handle_of, model.materials))
            hashes = list(map(content_hash, model.files))
            if self.variant is not None:  # two variants may differ only in where their materials go
                hashes.append(self.variant)
            return _Subject(model.scene, materials, self.cache, hashes, has_up_axis(job.path))

        result = self._draw(job.key, job.path, load)
        result.diagnostics += notes
        result.used = used
        return result
