"""Opening a stage without reading a layer that lies outside the boundary."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._base.files import Stamp, file_stamp, tidy_path
from horsemat._formats.import_context import ImportContext

from .expressions import check_variable_lengths, evaluate_path
from .limits import check_composed_size, check_nesting
from .network_paths import NetworkPathGuard

_MAX_LAYER_USES = 100_000  # a layer counts once for each set of expression variables that it is composed with

_stamps: dict[str, Stamp] = {}


def require_inside(path: str, written: str, context: ImportContext) -> None:
    """Raise unless a file is inside the boundary. For a file in a package, the package is checked."""
    file = require_extra("pxr.Ar").SplitPackageRelativePathOuter(path)[0]
    if not context.is_foreign(file) and not os.path.lexists(file):
        return
    if not context.may_read(file):
        raise context.refusal(file, written)
    context.used.add(tidy_path(file))


def _refresh(layer: Any) -> None:
    """Reload a cached layer if its file has changed. On Windows, USD itself compares only whole seconds."""
    if not layer.dirty:  # a dirty layer has the caller's unsaved edits
        stamp = file_stamp(layer.realPath)
        layer.Reload(_stamps.get(layer.realPath, stamp) != stamp)
        _stamps[layer.realPath] = stamp


class _LayerOpener:
    """Opens every layer that a root layer depends on, in any variant, and checks each path before opening it."""

    def __init__(self, root: Any, context: ImportContext) -> None:
        self._context = context
        self._guard = NetworkPathGuard(context)
        self._root = root
        self._scanned = {context.path.absolute()}
        self._layers: dict[str, Any] = {root.realPath: root}
        """The layers by their resolved paths. None stands for a file that USD cannot read."""

    def _check_nesting(self, path: str) -> None:
        file = Path(require_extra("pxr.Ar").SplitPackageRelativePathOuter(path)[0])
        if file not in self._scanned and file.is_file():
            self._scanned.add(file)
            check_nesting(file, self._context)

    def _open(self, written: str, anchor: Any) -> Any:
        """Open the layer that the layer `anchor` names, or return None."""
        sdf = require_extra("pxr.Sdf")
        identifier = sdf.Layer.SplitIdentifier(anchor.ComputeAbsolutePath(written))[0]
        path = str(require_extra("pxr.Ar").GetResolver().Resolve(identifier))
        if not path:
            self._context.await_file(os.path.join(os.path.dirname(anchor.realPath), written))  # noqa: PTH118, PTH120
            return None
        if path not in self._layers:
            require_inside(path, written, self._context)
            self._layers[path] = None
            self._check_nesting(path)
            with contextlib.suppress(require_extra("pxr.Tf").ErrorException):  # the stage reports it
                if layer := sdf.Layer.FindOrOpen(identifier):
                    _refresh(layer)
                    self._layers[path] = layer
        return self._layers[path]

    def _dependencies(self, layer: Any, variables: dict[str, Any]) -> list[tuple[Any, dict[str, Any]]]:
        """Open the layers that one layer names. Return each with the expression variables that apply in it."""
        found = []
        sublayers = set(layer.subLayerPaths)
        for written in sorted(layer.GetCompositionAssetDependencies()):
            path = evaluate_path(written, variables)
            if other := path and self._open(path, layer):
                # A reference adds the variables that are not yet defined. A sublayer adds none, but the same
                # path may also be a reference.
                found.append((other, other.expressionVariables | variables))
                if written in sublayers:
                    found.append((other, variables))
        return found

    def open_all(self) -> None:
        _refresh(self._root)
        waiting = [(self._root, self._root.expressionVariables)]
        seen = set()
        while waiting:
            layer, variables = waiting.pop()
            key = layer.identifier, repr(sorted(variables.items()))
            if key in seen:
                continue
            seen.add(key)
            if len(seen) > _MAX_LAYER_USES:
                message = f"it composes more than {_MAX_LAYER_USES:,} layers"
                raise self._context.error(message, code="limit-exceeded")
            check_variable_lengths(variables, self._context)
            self._guard.check_layer(layer, variables)
            waiting += reversed(self._dependencies(layer, variables))


def open_stage(root: Any, context: ImportContext) -> Any:
    opener = _LayerOpener(root, context)  # it keeps the layers open until the stage holds them
    opener.open_all()
    check_composed_size(root, context)
    stage = require_extra("pxr.Usd").Stage.Open(root)
    require_layers_inside(stage, context)
    return stage


def report_composition_errors(stage: Any, context: ImportContext) -> None:
    """Report the arcs that USD could not follow, other than those to MaterialX, which we read ourselves."""
    for error in map(str, stage.GetCompositionErrors()):
        if ".mtlx" not in error.lower():
            context.note("dropped-feature", f"USD leaves out part of it: {' '.join(error.split())[:300]}")


def require_layers_inside(stage: Any, context: ImportContext) -> None:
    """Raise unless every layer that a stage has composed lies inside the boundary."""
    for layer in stage.GetUsedLayers():
        if layer.realPath:
            require_inside(layer.realPath, os.path.basename(layer.realPath), context)  # noqa: PTH119


def require_clips_inside(prim: Any, context: ImportContext) -> None:
    """Raise unless a prim's value clips are inside the boundary. The stage opens them only when a value is read."""
    for name in prim.GetMetadata("clips") or ():
        guard = NetworkPathGuard(context)
        clips = require_extra("pxr.Usd").ClipsAPI(prim)
        for asset in (*clips.ComputeClipAssetPaths(name), clips.GetClipManifestAssetPath(name)):
            require_inside(asset.resolvedPath, asset.path, context)
            guard.check_clip(asset.resolvedPath)
