"""A parameter's value while it is converted: each channel is a number, a texel's channel, or a formula of those.

Readers write down their format's arithmetic, and it folds as far as it can. What a writer cannot say is baked.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from .._pixels import Array
from .picture import Picture

_LARGEST_FLOAT = 3.402823e38


def tidy(number: float) -> float:
    """To the digits and the range that a 32-bit float has, so that 0.1 is written as 0.1. NaN becomes 0."""
    held = 0.0 if math.isnan(number) else min(max(number, -_LARGEST_FLOAT), _LARGEST_FLOAT)
    return float(f"{round(held, 12):.7g}") + 0.0


@dataclass(frozen=True)
class Placement:
    """How a picture lies on a mesh, as a material file says it: V runs down, and the order is scale, turn, offset."""

    uv_set: int = 0
    offset: tuple[float, ...] = (0, 0)
    rotation: float = 0
    scale: tuple[float, ...] = (1, 1)
    wrap: tuple[str, ...] = ("repeat", "repeat")
    filter: str = "linear"
    anisotropy: int = 1

    @classmethod
    def from_v_up(
        cls, scale: Iterable[float], rotation: float, translation: Iterable[float], **rest: Any
    ) -> Placement:
        """From a format whose V runs up, and which turns counter-clockwise."""
        (width, height), (x, y) = scale, translation
        offset = (x - math.sin(rotation) * height, 1 - math.cos(rotation) * height - y)
        return cls(
            offset=tuple(round(each, 6) + 0.0 for each in offset),
            rotation=tidy(rotation),
            scale=(tidy(width), tidy(height)),
            **rest,
        )

    @property
    def v_up_translation(self) -> tuple[float, float]:
        """The scale and the rotation are the same either way."""
        x, y = self.offset
        height = self.scale[1]
        return tidy(x + math.sin(self.rotation) * height), tidy(1 - math.cos(self.rotation) * height - y)

    @property
    def transform(self) -> dict[str, Any]:
        """As KHR_texture_transform, without defaults."""
        given = {"offset": list(self.offset), "rotation": self.rotation, "scale": list(self.scale)}
        defaults = {"offset": [0, 0], "rotation": 0, "scale": [1, 1]}
        return {key: value for key, value in given.items() if value != defaults[key]}

    @property
    def matrix(self) -> Array:
        cosine, sine = math.cos(self.rotation), math.sin(self.rotation)
        (width, height), (x, y) = self.scale, self.offset
        return np.array([[cosine * width, sine * height, x], [-sine * width, cosine * height, y], [0, 0, 1]])


@dataclass(frozen=True)
class Tap:
    """scale * texel[channel] + bias, where the texel is first made linear if it is `srgb`."""

    picture: Picture
    channel: int
    srgb: bool
    placement: Placement
    scale: float = 1
    bias: float = 0


class Formula:
    """A NumPy function of other channels."""

    def __init__(self, function: Callable[..., Any], operands: tuple[Channel, ...]) -> None:
        self.function, self.operands, self.taps = function, operands, taps_of(operands)


Channel: TypeAlias = "float | Tap | Formula"


def taps_of(channels: Iterable[Channel | None]) -> tuple[Tap, ...]:
    groups = (
        each.taps if isinstance(each, Formula) else [each]
        for each in channels
        if isinstance(each, Tap | Formula)
    )
    return tuple(dict.fromkeys(tap for group in groups for tap in group))


def _fold(function: Callable[..., Any], *operands: Channel) -> Channel:
    if not any(isinstance(each, Tap | Formula) for each in operands):
        with np.errstate(all="ignore"):
            return float(np.nan_to_num(function(*map(np.float64, operands)), posinf=3e38, neginf=-3e38))  # type: ignore[arg-type]
    return Formula(function, operands)


def _multiply(a: Channel, b: Channel) -> Channel:
    a, b = (b, a) if isinstance(b, Tap | Formula) else (a, b)
    if isinstance(b, Tap | Formula) or b not in (0, 1):
        if isinstance(a, Tap) and not isinstance(b, Tap | Formula):
            return replace(a, scale=a.scale * b, bias=a.bias * b)
        return _fold(operator.mul, a, b)
    return a if b else 0.0


def _add(a: Channel, b: Channel) -> Channel:
    a, b = (b, a) if isinstance(b, Tap | Formula) else (a, b)
    if isinstance(a, Tap) and not isinstance(b, Tap | Formula):
        return replace(a, bias=a.bias + b)
    if isinstance(a, Tap) and isinstance(b, Tap) and replace(a, scale=b.scale, bias=b.bias) == b:
        return replace(a, scale=a.scale + b.scale, bias=a.bias + b.bias)
    return a if b == 0 else _fold(operator.add, a, b)


def _clamp(channel: Channel, least: Channel, most: Channel) -> Channel:
    if isinstance(channel, Tap) and isinstance(least, float) and isinstance(most, float):
        ends = channel.bias, channel.bias + channel.scale
        if least - 1e-6 <= min(ends) and max(ends) <= most + 1e-6:
            return channel
    return _fold(np.clip, channel, least, most)


@dataclass(frozen=True, init=False)
class Value:
    """Arithmetic goes channel by channel, and one channel stands for any number of equal ones."""

    channels: tuple[Channel, ...]

    def __init__(self, *parts: Value | Channel) -> None:
        groups = (each.channels if isinstance(each, Value) else [each] for each in parts)
        flat = (
            each if isinstance(each, Tap | Formula) else float(each) for group in groups for each in group
        )
        object.__setattr__(self, "channels", tuple(flat))

    @classmethod
    def texel(cls, picture: Picture, srgb: bool, placement: Placement) -> Value:
        """Red, green, blue and alpha."""
        return cls(*(Tap(picture, index, srgb and index < 3, placement) for index in range(4)))

    @property
    def taps(self) -> tuple[Tap, ...]:
        return taps_of(self.channels)

    @property
    def numbers(self) -> list[float]:
        """Of a value that has no taps."""
        return [tidy(each) for each in self.channels if isinstance(each, float)]

    def equals(self, *numbers: float) -> bool:
        return not self.taps and bool(np.allclose(self.numbers, numbers, rtol=1e-6, atol=1e-7))

    def widened(self, count: int) -> Value:
        """Cut short, or padded as a colour is with alpha."""
        return Value(*(self.channels * count if len(self) == 1 else (*self.channels, 1, 1))[:count])

    def __str__(self) -> str:
        return " ".join(f"{each:.4g}" for each in self.numbers)

    def __len__(self) -> int:
        return len(self.channels)

    def __iter__(self) -> Iterator[Value]:
        return map(Value, self.channels)

    def __getitem__(self, index: int | slice) -> Value:
        return Value(*self.channels[index]) if isinstance(index, slice) else Value(self.channels[index])

    def __mul__(self, other: Value | float) -> Value:
        return _each(_multiply, self, other)

    def __add__(self, other: Value | float) -> Value:
        return _each(_add, self, other)

    def __sub__(self, other: Value | float) -> Value:
        return self + other * -1

    def __rsub__(self, other: float) -> Value:
        return self * -1 + other

    def __truediv__(self, other: Value | float) -> Value:
        return self * apply(np.reciprocal, other)

    def clamped(self, least: Value | float = 0, most: Value | float = 1) -> Value:
        return _each(_clamp, self, least, most)

    def total(self) -> Value:
        return functools.reduce(operator.add, self)


def _each(function: Callable[..., Channel], *values: Value | float) -> Value:
    operands = list(map(Value, values))
    count = max(map(len, operands))
    return Value(*map(function, *(each.widened(count).channels for each in operands)))


def apply(function: Callable[..., Any], *values: Value | float) -> Value:
    return _each(functools.partial(_fold, function), *values)


def mix(first: Value | float, last: Value | float, share: Value) -> Value:
    return (1 - share) * first + share * last


def as_normal(texel: Value, strength: Value | float = 1, is_directx: bool = False) -> Value:
    """The vector that a normal map's texel stands for."""
    x, y, z = texel.widened(3) * 2 - 1
    return Value(Value(x, y * (-1 if is_directx else 1)) * strength, z)
