"""The arithmetic nodes that can be folded, when they work on constants or only scale, offset or swizzle a map."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from horsemat._formats.shading_models.layers import stretched_alphas
from horsemat._formats.value import Value, apply, mix

Get: TypeAlias = Callable[[str], Value]
"""Evaluates one of a node's inputs."""


def _unary(function: Callable[[Any], Any]) -> Callable[[Get], Value]:
    return lambda get: apply(function, get("in"))


def _binary(function: Callable[[Any, Any], Any]) -> Callable[[Get], Value]:
    return lambda get: apply(function, get("in1"), get("in2"))


def _branch(test: Callable[[Any, Any], Any]) -> Callable[[Get], Value]:
    def choose(get: Get) -> Value:
        condition = apply(test, get("value1"), get("value2"))
        if condition.samples:
            return apply(np.where, condition, get("in1"), get("in2"))
        return get("in2" if condition.equals(0) else "in1")

    return choose


def _fraction(get: Get, low: str, high: str) -> Value:
    return (get("in") - get(low)) / (get(high) - get(low))


def _length(vector: Value) -> Value:
    return apply(np.sqrt, (vector * vector).total())


def _rotate(get: Get) -> Value:
    (x, y), angle = get("in").resized(2), apply(np.radians, get("amount"))
    cosine, sine = apply(np.cos, angle), apply(np.sin, angle)
    return Value(x * cosine + y * sine, y * cosine - x * sine)


def _transform(get: Get) -> Value:
    """Multiply a row vector, padded with 1, by a matrix."""
    side = 3 if len(get("mat")) == 9 else 4
    vector, matrix = get("in").resized(side), get("mat").resized(side * side)
    return Value(*((vector * matrix[column::side]).total() for column in range(side)))


def _power(get: Get) -> Value:
    return get("in1") if get("in2").equals(1) else apply(np.power, get("in1"), get("in2"))


OPERATORS: dict[str, Callable[[Get], Value]] = {
    "constant": lambda get: get("value"),
    "dot": lambda get: get("in"),
    "convert": lambda get: Value(get("in"), 0) if len(get("in")) == 2 else get("in"),
    "extract": lambda get: get("in")[int(sum(get("index").numbers)) % len(get("in"))],
    "combine2": lambda get: Value(get("in1"), get("in2")),
    "combine3": lambda get: Value(get("in1"), get("in2"), get("in3")),
    "combine4": lambda get: Value(get("in1"), get("in2"), get("in3"), get("in4")),
    "add": lambda get: get("in1") + get("in2"),
    "subtract": lambda get: get("in1") - get("in2"),
    "multiply": lambda get: get("in1") * get("in2"),
    "divide": lambda get: get("in1") / get("in2"),
    "invert": lambda get: get("amount") - get("in"),
    "mix": lambda get: mix(get("bg"), get("fg"), get("mix")),
    "clamp": lambda get: get("in").clamped(get("low"), get("high")),
    "remap": lambda get: _fraction(get, "inlow", "inhigh") * (get("outhigh") - get("outlow")) + get("outlow"),
    "luminance": lambda get: Value((get("in")[:3] * get("lumacoeffs")).total().resized(3), get("in")[3:]),
    "dotproduct": lambda get: (get("in1") * get("in2")).total(),
    "magnitude": lambda get: _length(get("in")),
    "normalize": lambda get: get("in") / _length(get("in")),
    "rotate2d": _rotate,
    "transformmatrix": _transform,
    "roughness_anisotropy": lambda get: stretched_alphas(get("roughness"), get("anisotropy")),
    "power": _power,
    "min": _binary(np.minimum),
    "max": _binary(np.maximum),
    "modulo": _binary(np.mod),
    "ifequal": _branch(np.equal),
    "ifgreater": _branch(np.greater),
    "ifgreatereq": _branch(np.greater_equal),
    "absval": _unary(np.abs),
    "ln": _unary(np.log),
    **{name: _unary(getattr(np, name)) for name in ("sqrt", "sign", "floor", "ceil", "sin", "cos", "exp")},
}
