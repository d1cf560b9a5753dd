"""Checking documents with jsonschema, which is slow both to import and to run."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.location import pointer_of
from horsemat._model.boundary import Boundary, outside_advice
from horsemat._report.catalog import diagnostic

from .findings import at_pointer

_MAX_MESSAGE = 200


def _violations(validator: Any, document: Any, file: str, hint: str | None = None) -> Iterator[Diagnostic]:
    """Report at most one violation for each value, and one for each key that is missing."""
    errors = [best_match([each]) for each in validator.iter_errors(document)]
    first_errors = {
        (pointer_of(each.absolute_path), each.message if each.validator == "required" else ""): each
        for each in reversed(errors)
    }
    for (pointer, _), error in first_errors.items():
        message = error.message
        if len(message) > _MAX_MESSAGE:
            message = f"{message[: _MAX_MESSAGE // 2]} ... {message[-_MAX_MESSAGE // 2 :]}"
        yield at_pointer("schema-violation", file, pointer, message, hint)


def explain_violations(document: Any, schema: Mapping[str, Any], file: str) -> list[Diagnostic]:
    """Return diagnostics for the ways in which a document violates the published schema."""
    return list(_violations(Draft202012Validator(schema), document, file))


def _retrieve(boundary: Boundary | None, uri: str) -> Resource[Any]:
    parts = urlsplit(uri)
    if parts.scheme != "file" or parts.netloc:
        raise ValueError("horsemat never fetches a URI")
    path = Path(url2pathname(parts.path))
    if boundary and not boundary.allows(path):
        raise ValueError("it leads outside the sources")
    return Resource.from_contents(json.loads(path.read_bytes()), DRAFT202012)


class StudioSchema:
    """A user's schema file, in any draft. Its "$ref" may name local files, but nothing is fetched from a network."""

    def __init__(self, file: str, boundary: Boundary | None, diagnostics: list[Diagnostic]) -> None:
        self._file = file
        self._validator: Any = None
        if boundary and not boundary.allows(file):
            message = "the house rules name this schema, which lies outside the sources"
            diagnostics.append(diagnostic("outside-sources", file, message, outside_advice(file)))
            return
        try:
            if not Path(file).is_file():
                raise ValueError("there is no such file")
            schema = json.loads(Path(file).read_bytes())
            if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
                raise ValueError("a schema is an object, and its $schema a string")
            kind = validator_for(schema, Draft202012Validator)
            kind.check_schema(schema)
        except (OSError, ValueError, RecursionError, SchemaError) as error:
            diagnostics.append(self._unusable(getattr(error, "message", error)))
            return
        uri = Path(file).absolute().as_uri()
        registry: Registry[Any] = Registry(retrieve=functools.partial(_retrieve, boundary))  # type: ignore[call-arg]
        registry = registry.with_resource(uri, Resource.from_contents(schema, DRAFT202012))
        self._validator = kind({"$ref": uri}, registry=registry)

    def _unusable(self, cause: object) -> Diagnostic:
        return diagnostic("invalid-config", self._file, f"this schema cannot be used: {cause}")

    def check(self, document: Any, file: str) -> list[Diagnostic]:
        if self._validator is None:
            return []
        try:
            return list(_violations(self._validator, document, file, f"required by {self._file}"))
        except Unresolvable as error:
            cause = f"its $ref {error.ref!r} is not in it or in a JSON file that may be read; a URI is never fetched"
        except RecursionError:
            cause = "its $ref leads to itself"
        except Exception as error:  # jsonschema may raise any exception for a $ref to a non-schema
            cause = f"a $ref leads to something that is not a valid schema: {error}"
        self._validator = None
        return [self._unusable(cause)]
