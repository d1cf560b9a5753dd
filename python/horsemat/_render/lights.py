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
    """Check an argument that is in degrees, and convert it to radians."""
    if not isinstance(degrees, Real):
        raise UsageError(f"{name} must be an angle in degrees, not {degrees!r}")
    return math.radians(degrees)


def _checked_direction(value: Sequence[float]) -> tuple[float, float, float]:
    direction = vector(value, "a light's direction")
    if not any(direction):
        raise UsageError("a light's direction cannot be zero")
    return direction


def _light_desc(kind: str, color: Color, intensity: float, **fields: Any) -> _native.Struct:
    return _native.Struct(
        "light",
        type=_native.choice("light_type", kind),
        color=linear_rgb(color),
        intensity=intensity,
        **fields,
    )


class _Light:
    def __post_init__(self) -> None:
        """Check the fields at once, and copy any list into a tuple so that the caller cannot change it later."""
        self._struct()
        for name, value in vars(self).items():
            if not isinstance(value, str) and hasattr(value, "__len__"):
                object.__setattr__(self, name, tuple(map(float, value)))

    def _struct(self) -> _native.Struct:
        raise NotImplementedError


def _position_and_falloff(light: PointLight | SpotLight) -> dict[str, Any]:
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
    """A distant light with parallel rays, such as the sun.

    Args:
        direction: The direction in which the light travels.
        color: Three linear numbers, or sRGB `"#rrggbb"`.
        intensity: The irradiance on a surface that faces the light. A white Lambertian surface shows `intensity / pi`.
        cast_shadows: Whether objects cast shadows in this light.

    Example:
        ```python
        import horsemat as hm

        sun = hm.DirectionalLight(direction=(1, -1, -1), intensity=3, cast_shadows=True)
        hm.render(hm.presets["gold"], lights=[sun])
        ```
    """

    direction: Sequence[float] = (0, 0, -1)
    _: KW_ONLY
    color: Color = (1, 1, 1)
    intensity: float = 1
    cast_shadows: bool = False

    def _struct(self) -> _native.Struct:
        direction = _checked_direction(self.direction)
        return _light_desc(
            "directional",
            self.color,
            self.intensity,
            direction=direction,
            cast_shadows=bool(self.cast_shadows),
        )


@dataclass(frozen=True)
class PointLight(_Light):
    """A light that shines from one point in all directions.

    Args:
        position: Where the light is.
        color: Three linear numbers, or sRGB `"#rrggbb"`.
        intensity: The irradiance on a surface that faces the light, before attenuation.
        range: The distance at which the light has faded to nothing. The default is no limit.
        attenuation: The numbers `(c, l, q)` for a falloff of `1 / (c + l * d + q * d**2)` at distance `d`. The default
            falloff is `1 / d**2`.

    Example:
        ```python
        import horsemat as hm

        hm.render(hm.presets["gold"], lights=[hm.PointLight(position=(2, 2, 3), intensity=40)])
        ```
    """

    position: Sequence[float] = (0, 0, 4)
    _: KW_ONLY
    color: Color = (1, 1, 1)
    intensity: float = 1
    range: float | None = None
    attenuation: Sequence[float] | None = None

    def _struct(self) -> _native.Struct:
        return _light_desc("point", self.color, self.intensity, **_position_and_falloff(self))


@dataclass(frozen=True)
class SpotLight(_Light):
    """A light that shines from one point within a cone.

    Args:
        position: Where the light is.
        direction: The direction of the cone's axis.
        color: Three linear numbers, or sRGB `"#rrggbb"`.
        intensity: The irradiance on a surface that faces the light, before attenuation.
        range: The distance at which the light has faded to nothing. The default is no limit.
        attenuation: The numbers `(c, l, q)` for a falloff of `1 / (c + l * d + q * d**2)` at distance `d`. The default
            falloff is `1 / d**2`.
        inner_cone: The angle from the axis within which the light is at full strength, in degrees.
        outer_cone: The angle from the axis at which the light ends, in degrees. It is at most 90.
        cast_shadows: Whether objects cast shadows in this light.

    Example:
        ```python
        import horsemat as hm

        spot = hm.SpotLight(position=(0, 4, 0), direction=(0, -1, 0), intensity=40, outer_cone=25)
        hm.render(hm.presets["gold"], lights=[spot])
        ```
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
        return _light_desc(
            "spot",
            self.color,
            self.intensity,
            direction=_checked_direction(self.direction),
            inner_cone=radians(self.inner_cone, "inner_cone"),
            outer_cone=radians(self.outer_cone, "outer_cone"),
            cast_shadows=bool(self.cast_shadows),
            **_position_and_falloff(self),
        )


Light: TypeAlias = DirectionalLight | PointLight | SpotLight


def light_struct(light: Light) -> _native.Struct:
    return light._struct()
