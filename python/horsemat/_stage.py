"""The camera and the lamps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

from . import _native
from ._color import Color, linear_rgb, vector
from ._errors import UsageError


@dataclass(frozen=True)
class Camera:
    """A perspective camera. `fov` is vertical, in degrees.

    >>> hm.render(gold, camera=hm.Camera(position=(0, 2, 4), target=(0, 0, 0), fov=35))
    """

    position: Sequence[float] = (0, 0, 4.2)
    target: Sequence[float] = (0, 0, 0)
    fov: float = 30
    up: Sequence[float] = (0, 1, 0)

    def __post_init__(self) -> None:
        for name in ("position", "target", "up"):
            object.__setattr__(self, name, vector(getattr(self, name), f"a camera's {name}"))
        if self.position == self.target:
            raise UsageError("a camera cannot stand on its target")
        if not isinstance(self.fov, Real) or not 0 < float(self.fov) < 180:
            raise UsageError(f"the field of view is between 0 and 180 degrees, not {self.fov!r}")

    def _fields(self) -> dict[str, Any]:
        return {
            "camera_position": self.position,
            "camera_target": self.target,
            "camera_up": self.up,
            "camera_fov": math.radians(self.fov),
        }


def _direction(value: Sequence[float]) -> tuple[float, float, float]:
    direction = vector(value, "a light's direction")
    if not any(direction):
        raise UsageError("a light's direction cannot be zero")
    return direction


def _light(kind: str, color: Color, intensity: float, **fields: Any) -> _native.Struct:
    rgb = linear_rgb(color)  # C would take black for its default, white
    return _native.Struct(
        "light",
        type=_native.choice("light_type", kind),
        color=rgb,
        intensity=intensity if any(rgb) else 0,
        **fields,
    )


@dataclass(frozen=True)
class DirectionalLight:
    """A far lamp, whose light travels along `direction`. A white Lambert surface that faces it shows intensity / pi.

    >>> hm.render(gold, lights=[hm.DirectionalLight(direction=(1, -1, -1), intensity=3)])
    """

    direction: Sequence[float] = (0, 0, -1)
    color: Color = (1, 1, 1)
    intensity: float = 1

    def _struct(self) -> _native.Struct:
        return _light("directional", self.color, self.intensity, direction=_direction(self.direction))


Light: TypeAlias = DirectionalLight
