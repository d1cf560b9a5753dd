"""Compiling the published JSON Schema to a predicate, which is many times faster than jsonschema.

The predicate says only whether a document is valid. It knows just the keywords that the published schema uses, with
their meaning in draft 2020-12, and compiling any other raises KeyError.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sized
from typing import Any, TypeAlias

Predicate: TypeAlias = Callable[[Any], bool]
_Schema: TypeAlias = Mapping[str, Any]

_NUMBERS = (int, float)
_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "boolean": (bool,),
    "number": _NUMBERS,
    "integer": (int,),
}
# These keywords do not constrain a value by themselves.
_NON_ASSERTING = {"$schema", "$defs", "title", "description", "default", "then", "else"}


def _all_of(predicates: Iterable[Predicate]) -> Predicate:
    listed = list(predicates)
    if len(listed) == 1:
        return listed[0]

    def holds(value: Any) -> bool:
        for predicate in listed:  # noqa: SIM110 (twice as fast as all() over a generator)
            if not predicate(value):
                return False
        return True

    return holds


def _any_of(predicates: Iterable[Predicate]) -> Predicate:
    listed = list(predicates)
    return lambda value: any(predicate(value) for predicate in listed)


def _has_type(given: str | list[str]) -> Predicate:
    names = [given] if isinstance(given, str) else given
    types = {each for name in names for each in _TYPES[name]}
    if "integer" in names:
        return lambda value: type(value) in types or (type(value) is float and value.is_integer())
    return lambda value: type(value) in types


def _is_among(choices: list[str | float]) -> Predicate:
    """Return the predicate for "enum". Booleans are excluded, since Python treats True as equal to 1."""
    return lambda value: value in choices and type(value) is not bool


def _has_size(kind: type[Sized], least: int = 0, most: float = math.inf) -> Predicate:
    return lambda value: type(value) is not kind or least <= len(value) <= most


def _has_keys(keys: list[str]) -> Predicate:
    required = set(keys)
    return lambda value: type(value) is not dict or value.keys() >= required


def _matches(pattern: str) -> Predicate:
    search = re.compile(pattern).search
    return lambda value: type(value) is not str or search(value) is not None


_ASSERTIONS: dict[str, Callable[[Any], Predicate]] = {
    "type": _has_type,
    "enum": _is_among,
    "const": lambda only: _is_among([only]),
    "minimum": lambda least: lambda value: type(value) not in _NUMBERS or value >= least,
    "maximum": lambda most: lambda value: type(value) not in _NUMBERS or value <= most,
    "minLength": lambda least: _has_size(str, least=least),
    "minItems": lambda least: _has_size(list, least=least),
    "maxItems": lambda most: _has_size(list, most=most),
    "maxProperties": lambda most: _has_size(dict, most=most),
    "required": _has_keys,
    "pattern": _matches,
}


def _members(schema: _Schema, root: _Schema) -> Predicate:
    """Compile "properties" together with "additionalProperties"."""
    named = {key: _compile(each, root) for key, each in schema.get("properties", {}).items()}
    other = _compile(schema["additionalProperties"], root) if "additionalProperties" in schema else None

    def holds(value: Any) -> bool:
        if type(value) is dict:
            for key in value:
                predicate = named.get(key, other)
                if predicate and not predicate(value[key]):
                    return False
        return True

    return holds


def _conditional(schema: _Schema, root: _Schema) -> Predicate:
    condition, then, otherwise = (_compile(schema.get(key, True), root) for key in ("if", "then", "else"))
    return lambda value: then(value) if condition(value) else otherwise(value)


def _keyword(keyword: str, schema: _Schema, root: _Schema) -> Predicate:
    argument = schema[keyword]
    match keyword:
        case "if":
            return _conditional(schema, root)
        case "allOf":
            return _all_of(_compile(each, root) for each in argument)
        case "anyOf":
            return _any_of(_compile(each, root) for each in argument)
        case "items":
            item = _compile(argument, root)
            return lambda value: type(value) is not list or all(map(item, value))
        case "$ref":
            return _compile(root["$defs"][argument.removeprefix("#/$defs/")], root)
    return _ASSERTIONS[keyword](argument)


def _compile(schema: _Schema | bool, root: _Schema) -> Predicate:
    if isinstance(schema, bool):
        return lambda _value: schema
    of_members = schema.keys() & {"properties", "additionalProperties"}
    predicates = [_keyword(key, schema, root) for key in schema if key not in _NON_ASSERTING | of_members]
    if of_members:
        predicates.append(_members(schema, root))
    return _all_of(predicates)


def compile_schema(schema: _Schema) -> Predicate:
    """Return a function that tells whether a value from `json.loads` satisfies the schema."""
    return _compile(schema, schema)
