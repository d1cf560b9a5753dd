"""A parameter's value during a conversion. Each channel is a number, a sample of an image, or a formula of those.

A reader expresses its format's shading arithmetic in Values, and constants are folded as the expression is built. A
writer bakes any expression that its format cannot represent.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from horsemat._base.floats import round_to_float32
from horsemat._model.binding import Sampling

from .source_image import SourceImage


@dataclass(frozen=True)
class Sample:
    """One channel of an image, as scale * texel[channel] + bias. The texel is first decoded if it is `srgb`."""

    image: SourceImage
    channel: int
    srgb: bool
    sampling: Sampling
    scale: float = 1
    bias: float = 0


class Formula:
    """One of NumPy's functions, applied to other channels."""

    def __init__(self, function: Callable[..., Any], operands: tuple[Channel, ...]) -> None:
        self.function = function
        self.operands = operands
        self.samples = samples_of(operands)


class Variable(Formula):
    """A float that is known only when a generated shader runs."""

    def __init__(self, glsl: str) -> None:
        super().__init__(np.positive, ())
        self.glsl = glsl


Channel: TypeAlias = "float | Sample | Formula"


def samples_of(channels: Iterable[Channel | None]) -> tuple[Sample, ...]:
    """List the samples that these channels depend on, each once."""
    found: list[Sample] = []
    for channel in channels:
        if isinstance(channel, Formula):
            found += channel.samples
        elif isinstance(channel, Sample):
            found.append(channel)
    return tuple(dict.fromkeys(found))


def _fold(function: Callable[..., Any], *operands: Channel) -> Channel:
    """Apply a function now if its operands are all numbers, and otherwise defer it."""
    if not any(isinstance(each, Sample | Formula) for each in operands):
        with np.errstate(all="ignore"):
            return float(np.nan_to_num(function(*map(np.float64, operands)), posinf=3e38, neginf=-3e38))  # type: ignore[arg-type]
    return Formula(function, operands)


def _multiply(a: Channel, b: Channel) -> Channel:
    if isinstance(b, Sample | Formula):
        a, b = b, a  # a number, if there is one, is now `b`
    if b == 0:
        return 0.0
    if b == 1:
        return a
    if isinstance(a, Sample) and not isinstance(b, Sample | Formula):
        return replace(a, scale=a.scale * b, bias=a.bias * b)
    return _fold(np.multiply, a, b)


def _add(a: Channel, b: Channel) -> Channel:
    if isinstance(b, Sample | Formula):
        a, b = b, a
    if isinstance(a, Sample) and not isinstance(b, Sample | Formula):
        return replace(a, bias=a.bias + b)
    if isinstance(a, Sample) and isinstance(b, Sample) and replace(a, scale=b.scale, bias=b.bias) == b:
        return replace(a, scale=a.scale + b.scale, bias=a.bias + b.bias)
    return a if b == 0 else _fold(np.add, a, b)


def _clamp(channel: Channel, least: Channel, most: Channel) -> Channel:
    if isinstance(channel, Sample) and isinstance(least, float) and isinstance(most, float):
        ends = channel.bias, channel.bias + channel.scale
        if least - 1e-6 <= min(ends) and max(ends) <= most + 1e-6:
            return channel
    return _fold(np.clip, channel, least, most)


@dataclass(frozen=True, init=False)
class Value:
    """A vector of channels. Arithmetic is per channel, and a single channel is broadcast."""

    channels: tuple[Channel, ...]

    def __init__(self, *parts: Value | Channel) -> None:
        channels: list[Channel] = []
        for part in parts:
            if isinstance(part, Value):
                channels += part.channels
            else:
                channels.append(part if isinstance(part, Sample | Formula) else float(part))
        object.__setattr__(self, "channels", tuple(channels))

    @classmethod
    def texel(cls, image: SourceImage, srgb: bool, sampling: Sampling) -> Value:
        """Return the red, green, blue and alpha samples of an image."""
        return cls(*(Sample(image, index, srgb and index < 3, sampling) for index in range(4)))

    @classmethod
    def variable(cls, glsl: str, width: int) -> Value:
        """Return the value of a GLSL float or vector variable in a generated shader."""
        if width == 1:
            return cls(Variable(glsl))
        return cls(*(Variable(f"{glsl}.{axis}") for axis in "xyzw"[:width]))

    @property
    def glsl_name(self) -> str:
        """A swizzle such as "color.xyz", if the value is exactly a variable's leading components, or else ""."""
        names = [each.glsl if isinstance(each, Variable) else "" for each in self.channels]
        vector, axes = names[0].rpartition(".")[0], "xyzw"[: len(self)]
        return f"{vector}.{axes}" if names == [f"{vector}.{axis}" for axis in axes] else ""

    @property
    def is_constant(self) -> bool:
        return all(isinstance(each, float) for each in self.channels)

    @property
    def samples(self) -> tuple[Sample, ...]:
        return samples_of(self.channels)

    @property
    def numbers(self) -> list[float]:
        """The constant channels, rounded to 32 bits. Samples and formulas are skipped."""
        return [round_to_float32(each) for each in self.channels if isinstance(each, float)]

    def equals(self, *numbers: float) -> bool:
        """Tell whether the value is constant, and equal to these numbers within float precision."""
        if not self.is_constant:
            return False
        own = self.numbers  # a single number on either side is broadcast
        pairs = (
            itertools.product(own, numbers)
            if 1 in (len(own), len(numbers))
            else zip(own, numbers, strict=True)
        )
        return all(a == b or abs(a - b) <= 1e-7 + 1e-6 * abs(b) < math.inf for a, b in pairs)

    def resized(self, count: int) -> Value:
        """Return `count` channels: truncate a longer value, broadcast a single channel, or pad with ones."""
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
        return _map_channels(_multiply, self, other)

    def __add__(self, other: Value | float) -> Value:
        return _map_channels(_add, self, other)

    def __sub__(self, other: Value | float) -> Value:
        return self + other * -1

    def __rsub__(self, other: float) -> Value:
        return self * -1 + other

    def __truediv__(self, other: Value | float) -> Value:
        return self * apply(np.reciprocal, other)

    def clamped(self, least: Value | float = 0, most: Value | float = 1) -> Value:
        return _map_channels(_clamp, self, least, most)

    def total(self) -> Value:
        """Return the sum of the channels."""
        return functools.reduce(operator.add, self)

    def normalized(self) -> Value:
        """Scale a vector to unit length."""
        return self / apply(np.sqrt, (self * self).total())


def _map_channels(function: Callable[..., Channel], *values: Value | float) -> Value:
    operands = list(map(Value, values))
    count = max(map(len, operands))
    return Value(*map(function, *(each.resized(count).channels for each in operands)))


def apply(function: Callable[..., Any], *values: Value | float) -> Value:
    """Apply a NumPy function to values, channel by channel. Shading models may use only those in shader_text.py."""
    return _map_channels(functools.partial(_fold, function), *values)


def mix(first: Value | float, last: Value | float, share: Value) -> Value:
    """Interpolate linearly from `first` to `last`."""
    return (1 - share) * first + share * last


def as_normal(texel: Value, strength: Value | float = 1, is_directx: bool = False) -> Value:
    """Decode a normal map's texel into a tangent-space vector."""
    x, y, z = texel.resized(3) * 2 - 1
    return Value(Value(x, y * (-1 if is_directx else 1)) * strength, z)
