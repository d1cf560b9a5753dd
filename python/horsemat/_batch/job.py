"""One thumbnail. A job can be pickled, so any executor can run it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .._codes import diagnostic
from .._errors import InputError
from .._material import load_from
from .._options import RenderOptions
from .._origin import Origin
from .._renderer import default_renderer
from .._report import Diagnostic
from .signature import require_replaceable, write_signed


@dataclass(frozen=True)
class Job:
    origin: Origin
    target: Path
    force: bool
    backend: str
    device: int | str | None
    options: RenderOptions

    def run(self) -> list[Diagnostic]:
        """The errors of this one material. What would fail them all, such as having no device, is raised."""
        try:
            if not self.force:
                require_replaceable(self.target)
            image = default_renderer(self.backend, self.device).render(load_from(self.origin), **self.options)
            write_signed(self.target, image._encode(self.target.suffix))
        except InputError as error:
            errors = [each for each in error.diagnostics if each.severity == "error"]
            return errors or [diagnostic("render-failed", str(self.origin.path), str(error))]
        return []
