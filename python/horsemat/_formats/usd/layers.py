"""Opening a stage without reading a layer that lies outside the boundary."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._base.files import Stamp, file_stamp, tidy_path
from horsemat._formats.import_context import ImportContext

_stamps: dict[str, Stamp] = {}


def require_inside(path: str, written: str, context: ImportContext) -> None:
    """Raise unless a file may be read. For one in a package, the package is judged."""
    file = require_extra("pxr.Ar").SplitPackageRelativePathOuter(path)[0]
    if not os.path.lexists(file):
        return
    if not context.may_read(file):
        raise context.refusal(file, written)
    context.used.add(tidy_path(file))


def _asset_paths_in(value: Any) -> Iterator[str]:
    sdf = require_extra("pxr.Sdf")
    if isinstance(value, sdf.AssetPath):
        yield value.path
    elif isinstance(value, dict | sdf.AssetPathArray):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _asset_paths_in(each)
    elif isinstance(value, str):  # a template of clips
        yield value


def _refuse_foreign_paths(layer: Any, context: ImportContext) -> None:
    """Raise if a layer names a file on a foreign server. USD would look it up as soon as the value is read."""
    paths: list[Any] = []
    layer.Traverse("/", paths.append)
    written = list(layer.GetCompositionAssetDependencies())
    for spec in filter(None, map(layer.GetObjectAtPath, paths)):
        is_asset = str(getattr(spec, "typeName", "")).startswith("asset")
        for key in filter(spec.HasInfo, ("default", "timeSamples") if is_asset else ("clips",)):
            written += _asset_paths_in(spec.GetInfo(key))
    for path in filter(context.is_foreign, written):
        raise context.refusal(path, path)


def _refresh(layer: Any) -> None:
    """Reload a layer that USD's cache holds in an earlier state. On Windows, USD sees only whole seconds."""
    if not layer.dirty:  # a dirty one has the caller's unsaved edits
        stamp = file_stamp(layer.realPath)
        layer.Reload(_stamps.get(layer.realPath, stamp) != stamp)
        _stamps[layer.realPath] = stamp


def _open_all(root: Any, context: ImportContext) -> list[Any]:
    """Open each layer that the root leads to, in any variant, after judging its path."""
    sdf, resolver = require_extra("pxr.Sdf"), require_extra("pxr.Ar").GetResolver()
    layers, seen = [root], {root.realPath}
    for layer in layers:
        _refresh(layer)
        if context.boundary and os.name == "nt":
            _refuse_foreign_paths(layer, context)
        for written in sorted(filter(None, layer.GetCompositionAssetDependencies())):
            identifier = sdf.Layer.SplitIdentifier(layer.ComputeAbsolutePath(written))[0]
            path = str(resolver.Resolve(identifier))
            if not path:
                context.await_file(os.path.join(os.path.dirname(layer.realPath), written))  # noqa: PTH118, PTH120
            elif path not in seen:
                seen.add(path)
                require_inside(path, written, context)
                with contextlib.suppress(require_extra("pxr.Tf").ErrorException):  # the stage reports it
                    layers += filter(None, [sdf.Layer.FindOrOpen(identifier)])
    return layers


def open_stage(root: Any, context: ImportContext) -> Any:
    layers = _open_all(root, context)
    stage = require_extra("pxr.Usd").Stage.Open(layers[0])
    require_layers_inside(stage, context)
    return stage


def report_composition_errors(stage: Any, context: ImportContext) -> None:
    """Report the arcs that USD could not follow, other than those to MaterialX, which we read ourselves."""
    for error in map(str, stage.GetCompositionErrors()):
        if ".mtlx" not in error.lower():
            context.note("dropped-feature", f"USD leaves out part of it: {' '.join(error.split())[:300]}")


def require_layers_inside(stage: Any, context: ImportContext) -> None:
    """Judge the layers that a stage uses. Only it can work out a path that is written as an expression."""
    for layer in stage.GetUsedLayers():
        if layer.realPath:
            require_inside(layer.realPath, os.path.basename(layer.realPath), context)  # noqa: PTH119


def require_clips_inside(prim: Any, context: ImportContext) -> None:
    """Judge a prim's value clips, which the stage opens only when a value is read."""
    for name in prim.GetMetadata("clips") or ():
        clips = require_extra("pxr.Usd").ClipsAPI(prim)
        for asset in (*clips.ComputeClipAssetPaths(name), clips.GetClipManifestAssetPath(name)):
            require_inside(asset.resolvedPath, asset.path, context)
