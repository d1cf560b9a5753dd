"""The camera."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

from horsemat._base.color import vector
from horsemat._base.errors import UsageError


@dataclass(frozen=True)
class Camera:
    """A perspective camera. `fov` is vertical, in degrees.

    >>> hm.render(gold, camera=hm.Camera(position=(0, 2, 4), target=(0, 0, 0), fov=35))
    """

    position: Sequence[float] = (0, 0, 4.2)
    target: Sequence[float] = (0, 0, 0)
    _: KW_ONLY
    fov: float = 30
    up: Sequence[float] = (0, 1, 0)

    def __post_init__(self) -> None:
        for name in ("position", "target", "up"):
            object.__setattr__(self, name, vector(getattr(self, name), f"a camera's {name}"))
        if self.position == self.target:
            raise UsageError("a camera cannot stand on its target")
        if not isinstance(self.fov, Real) or not 0 < float(self.fov) < 180:
            raise UsageError(f"the field of view is between 0 and 180 degrees, not {self.fov!r}")


def camera_fields(camera: Camera) -> dict[str, Any]:
    """Return a camera as fields of an hm_render_desc."""
    return {
        "camera_position": camera.position,
        "camera_target": camera.target,
        "camera_up": camera.up,
        "camera_fov": math.radians(camera.fov),
    }
