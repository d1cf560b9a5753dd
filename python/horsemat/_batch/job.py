"""Drawing one material's pictures. All this can be pickled, so any executor can run it."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _native
from .._codes import diagnostic
from .._errors import Error, InputError, UsageError
from .._files import content_hash
from .._material import Material
from .._options import desc_fields
from .._origin import Origin
from .._renderer import Renderer, default_renderer
from .._report import Diagnostic
from .._scene import Scene
from .._signature import recorded, require_replaceable, write_signed
from .._workers.context import Lost, checkpoint, current
from .shots import Shot

if TYPE_CHECKING:
    from .._convert.importing import Imported
    from .._convert.sources import Source


@dataclass
class Drawn:
    """Pictures are named from the output folder."""

    written: list[str] = field(default_factory=list)
    up_to_date: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


@functools.cache
def _gpus(backend: str) -> list[int]:
    """The indices of a machine's GPUs, if it has several. Listing devices is slow, so their files are counted first."""
    nodes = (list(Path("/dev").glob(pattern)) for pattern in ("dri/renderD*", "nvidia[0-9]*"))
    if max(map(len, nodes)) < 2:
        return []
    usable = [
        each for each in Renderer.devices() if each.backend == backend and each.name and not each.software
    ]
    return [each.index for each in usable if each.platform == usable[0].platform]


def _start_device(backend: str | None, device: int | str | None) -> None:
    with contextlib.suppress(Error):  # whoever asks next is told
        default_renderer(backend, device)


@dataclass(frozen=True)
class Studio:
    """What all the pictures of a run share. Its paths are absolute."""

    folder: str
    shots: list[Shot]
    origin: Origin
    force: bool
    backend: str | None
    device: int | str | None
    cache: str | None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_renderer"}

    @property
    def redraws(self) -> bool:
        return self.force or self.cache is None

    @functools.cached_property
    def _renderer(self) -> Renderer:
        """The environment is prefiltered meanwhile. If that fails, the whole run does."""
        is_free = self.device is None and current.announce and not os.environ.get("HORSEMAT_DEVICE")
        gpus = _gpus(self.backend or os.environ.get("HORSEMAT_BACKEND") or "gl") if is_free else []
        device = gpus[current.number % len(gpus)] if gpus else self.device
        starting = threading.Thread(target=_start_device, args=(self.backend, device))
        starting.start()
        try:
            desc_fields(self.shots[0].options)
        except InputError as error:
            raise UsageError(str(error)) from None
        finally:
            starting.join()
        return default_renderer(self.backend, device)

    def _digest(self, material: Material) -> str:
        return str(_native.call_for_size("instance_digest", material._instance, self.cache, kind="uint64_t"))

    def _load(self, file: str, origin: Origin) -> tuple[Material, str]:
        material = Material._only_to_draw(replace(origin, path=Path(file)))
        return material, self._digest(material)

    def _shoot(self, subject: Material | Scene, shot: Shot, name: str, digest: str) -> None:
        target, images = Path(self.folder, name), []
        if not self.force:
            require_replaceable(target)
        for frame in range(shot.frames):
            if frame or shot is not self.shots[0]:
                checkpoint(name.removesuffix(shot.ending))
            images.append(self._renderer.render(subject, **shot.frame_options(frame)))
        write_signed(target, shot.encode(images), digest)

    def _draw(self, key: str, source: Path | str, load: Callable[[], tuple[Material | Scene, str]]) -> Drawn:
        """What would fail every picture, such as having no device, is raised."""
        drawn = Drawn()
        try:
            if key in current.fatal:
                raise Lost(current.fatal[key])
            subject, identity = load()
            for shot in self.shots:
                name, digest = key + shot.ending, shot.digest(identity)
                if not self.redraws and recorded(f"{self.folder}/{name}") == digest:
                    drawn.up_to_date.append(name)
                else:
                    self._shoot(subject, shot, name, digest)
                    drawn.written.append(name)
        except InputError as error:
            errors = [each for each in error.diagnostics if each.severity == "error"]
            code = "worker-lost" if isinstance(error, Lost) else "render-failed"
            drawn.diagnostics = errors or [diagnostic(code, source, str(error))]
        return drawn

    def is_up_to_date(self, key: str, file: str, origin: Origin) -> bool:
        found = [recorded(f"{self.folder}/{key}{shot.ending}") for shot in self.shots if not self.redraws]
        try:
            identity = found and all(found) and self._load(file, origin)[1]
        except InputError:
            return False
        return isinstance(identity, str) and found == [shot.digest(identity) for shot in self.shots]

    def draw_file(self, job: tuple[str, str, Origin]) -> Drawn:
        key, file, origin = job
        return self._draw(key, file, functools.partial(self._load, file, origin))

    def draw_imported(self, each: Imported) -> Drawn:
        from .._convert.in_memory import as_material

        def load() -> tuple[Material, str]:
            material = as_material(each.surface, each.reading, each.errors, self.origin)
            return material, self._digest(material)

        return self._draw(each.key, each.reading.path, load)

    def draw_model(self, source: Source) -> Drawn:
        from .._convert.meshes import load_model

        def load() -> tuple[Scene, str]:
            model = load_model(replace(self.origin, path=source.path))
            notes.extend(model.diagnostics)
            return model.scene, repr([*map(content_hash, model.files), *map(self._digest, model.materials)])

        notes: list[Diagnostic] = []
        drawn = self._draw(source.key, source.path, load)
        drawn.diagnostics += notes
        return drawn


def lost_picture(file: Path | str, cause: str) -> Drawn:
    return Drawn(diagnostics=[diagnostic("worker-lost", file, cause)])
