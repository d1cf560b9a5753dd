"""Refusing asset paths that name a network server outside the boundary, before USD resolves them.

Resolving such a path on Windows would log on to the server with the user's credentials. So the decision is made from
a layer's text alone, and a path that is a variable expression is evaluated here first.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.import_context import ImportContext

from .expressions import evaluate_path, is_expression

_HAS_NETWORK_PATHS = os.name == "nt"


def _asset_paths_in(value: Any) -> Iterator[str]:
    sdf = require_extra("pxr.Sdf")
    if isinstance(value, sdf.AssetPath):
        yield value.path
    elif isinstance(value, dict | sdf.AssetPathArray):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _asset_paths_in(each)
    elif isinstance(value, str):  # the template path of value clips
        yield value


def _written_paths(layer: Any) -> set[str]:
    """Return the asset paths of a layer's composition arcs, attributes and value clips."""
    spec_paths: list[Any] = []
    layer.Traverse("/", spec_paths.append)
    written = set(layer.GetCompositionAssetDependencies())
    for spec in filter(None, map(layer.GetObjectAtPath, spec_paths)):
        is_asset = str(getattr(spec, "typeName", "")).startswith("asset")
        for key in filter(spec.HasInfo, ("default", "timeSamples") if is_asset else ("clips",)):
            written.update(_asset_paths_in(spec.GetInfo(key)))
    return written


class NetworkPathGuard:
    """Raises for a layer that names a file on a server outside the boundary."""

    def __init__(self, context: ImportContext) -> None:
        self._context = context
        self._is_needed = _HAS_NETWORK_PATHS and bool(context.boundary)
        self._expressions: dict[str, list[str]] = {}
        """The expressions in each layer whose plain paths have passed, by the layer's identifier."""

    def _check_path(self, path: str) -> None:
        if self._context.is_foreign(path):
            raise self._context.refusal(path, path)

    def _check_plain_paths(self, layer: Any) -> list[str]:
        """Check a layer's plain paths, once, and return its expressions."""
        if layer.identifier not in self._expressions:
            written = sorted(_written_paths(layer))
            for path in written:
                if not is_expression(path):
                    self._check_path(path)
            self._expressions[layer.identifier] = list(filter(is_expression, written))
        return self._expressions[layer.identifier]

    def check_layer(self, layer: Any, variables: Mapping[str, Any]) -> None:
        """Check a layer, given the expression variables of the layer stack that it is in."""
        if self._is_needed:
            for expression in self._check_plain_paths(layer):
                self._check_path(evaluate_path(expression, variables))

    def check_clip(self, path: str) -> None:
        """Check a value clip's file. It is in no layer stack, so an expression in it cannot be evaluated here."""
        if not self._is_needed or not path:
            return
        layer = require_extra("pxr.Sdf").Layer.FindOrOpen(path)
        if layer and (expressions := self._check_plain_paths(layer)):
            message = f"the expression {expressions[0][:80]} in a value clip could lead outside the sources"
            raise self._context.error(message, "write it as a plain path", "outside-sources")
