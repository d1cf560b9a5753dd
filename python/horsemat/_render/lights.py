"""The lights."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, TypeAlias

from horsemat import _native
from horsemat._base.color import Color, linear_rgb, vector
from horsemat._base.errors import UsageError


def radians(degrees: Any, name: str) -> float:
    """Convert an argument that is in degrees."""
    if not isinstance(degrees, Real):
        raise UsageError(f"{name} is in degrees, not {degrees!r}")
    return math.radians(degrees)


def _direction(value: Sequence[float]) -> tuple[float, float, float]:
    direction = vector(value, "a light's direction")
    if not any(direction):
        raise UsageError("a light's direction cannot be zero")
    return direction


def _light(kind: str, color: Color, intensity: float, **fields: Any) -> _native.Struct:
    return _native.Struct(
        "light",
        type=_native.choice("light_type", kind),
        color=linear_rgb(color),
        intensity=intensity,
        **fields,
    )


class _Light:
    def __post_init__(self) -> None:
        """Check the fields where the light is made, and copy any list so that the caller cannot change it later."""
        self._struct()
        for name, value in vars(self).items():
            if not isinstance(value, str) and hasattr(value, "__len__"):
                object.__setattr__(self, name, tuple(map(float, value)))

    def _struct(self) -> _native.Struct:
        raise NotImplementedError


def _falloff(light: PointLight | SpotLight) -> dict[str, Any]:
    attenuation = None if light.attenuation is None else vector(light.attenuation, "a light's attenuation")
    if light.range == 0 or attenuation == (0, 0, 0):
        raise UsageError("a light's range and attenuation cannot be zero; None is the default")
    reach = None if light.range == math.inf else light.range
    return {
        "position": vector(light.position, "a light's position"),
        "range": reach,
        "attenuation": attenuation,
    }


@dataclass(frozen=True)
class DirectionalLight(_Light):
    """A distant light, which travels along `direction`. A white Lambert surface that faces it shows intensity / pi.

    >>> hm.render(gold, lights=[hm.DirectionalLight(direction=(1, -1, -1), intensity=3, cast_shadows=True)])
    """

    direction: Sequence[float] = (0, 0, -1)
    _: KW_ONLY
    color: Color = (1, 1, 1)
    intensity: float = 1
    cast_shadows: bool = False

    def _struct(self) -> _native.Struct:
        direction = _direction(self.direction)
        return _light(
            "directional",
            self.color,
            self.intensity,
            direction=direction,
            cast_shadows=bool(self.cast_shadows),
        )


@dataclass(frozen=True)
class PointLight(_Light):
    """A light that falls off as 1 / d**2 or, with `attenuation=(c, l, q)`, as 1 / (c + l * d + q * d**2).

    With a `range`, it fades to nothing there.

    >>> hm.PointLight(position=(2, 2, 3), intensity=40)
    """

    position: Sequence[float] = (0, 0, 4)
    _: KW_ONLY
    color: Color = (1, 1, 1)
    intensity: float = 1
    range: float | None = None
    attenuation: Sequence[float] | None = None

    def _struct(self) -> _native.Struct:
        return _light("point", self.color, self.intensity, **_falloff(self))


@dataclass(frozen=True)
class SpotLight(_Light):
    """A PointLight that is at full strength within `inner_cone` degrees of `direction`, and gone at `outer_cone`.

    >>> hm.SpotLight(position=(0, 4, 0), direction=(0, -1, 0), intensity=40, outer_cone=25, cast_shadows=True)
    """

    position: Sequence[float] = (0, 0, 4)
    direction: Sequence[float] = (0, 0, -1)
    _: KW_ONLY
    color: Color = (1, 1, 1)
    intensity: float = 1
    range: float | None = None
    attenuation: Sequence[float] | None = None
    inner_cone: float = 0
    outer_cone: float = 45
    cast_shadows: bool = False

    def _struct(self) -> _native.Struct:
        if self.outer_cone == 0:
            raise UsageError("a spot's outer cone cannot be zero")
        return _light(
            "spot",
            self.color,
            self.intensity,
            direction=_direction(self.direction),
            inner_cone=radians(self.inner_cone, "inner_cone"),
            outer_cone=radians(self.outer_cone, "outer_cone"),
            cast_shadows=bool(self.cast_shadows),
            **_falloff(self),
        )


Light: TypeAlias = DirectionalLight | PointLight | SpotLight


def light_struct(light: Light) -> _native.Struct:
    return light._struct()
