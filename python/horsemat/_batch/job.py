"""Drawing one thumbnail. All this can be pickled, so any executor can run it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .._codes import diagnostic
from .._errors import InputError
from .._material import Material, load_from
from .._options import RenderOptions
from .._origin import Origin
from .._renderer import default_renderer
from .._report import Diagnostic
from .._scene import Scene
from .signature import require_replaceable, write_signed

if TYPE_CHECKING:
    from .._convert.importing import Imported
    from .._convert.sources import Source


@dataclass(frozen=True)
class Drawn:
    """`picture` is None if there are errors."""

    picture: Path | None
    diagnostics: list[Diagnostic] = field(default_factory=list)


@dataclass(frozen=True)
class Studio:
    """What all the pictures of a run share."""

    folder: Path
    suffix: str
    origin: Origin
    force: bool
    backend: str
    device: int | str | None
    options: RenderOptions

    def _draw(self, key: str, source: Path, load: Callable[[], Material | Scene]) -> Drawn:
        """What would fail every picture, such as having no device, is raised."""
        target = self.folder / f"{key}{self.suffix}"
        try:
            if not self.force:
                require_replaceable(target)
            image = default_renderer(self.backend, self.device).render(load(), **self.options)
            write_signed(target, image._encode(self.suffix))
        except InputError as error:
            errors = [each for each in error.diagnostics if each.severity == "error"]
            return Drawn(None, errors or [diagnostic("render-failed", source, str(error))])
        return Drawn(target)

    def draw_file(self, job: tuple[str, Origin]) -> Drawn:
        key, origin = job
        assert origin.path
        return self._draw(key, origin.path, lambda: load_from(origin))

    def draw_imported(self, each: Imported) -> Drawn:
        from .._convert.in_memory import as_material

        return self._draw(
            each.key,
            each.reading.path,
            lambda: as_material(each.surface, each.reading, each.errors, self.origin),
        )

    def draw_model(self, source: Source) -> Drawn:
        from .._convert.meshes import load_model

        def load() -> Scene:
            model = load_model(replace(self.origin, path=source.path))
            notes.extend(model.diagnostics)
            return model.scene

        notes: list[Diagnostic] = []
        drawn = self._draw(source.key, source.path, load)
        return replace(drawn, diagnostics=drawn.diagnostics + notes)
