"""Listing the prims of a stage, in an order that is the same in every run."""

from __future__ import annotations

from typing import Any

from horsemat._base.extras import require_extra


def _first_instance(prototype: Any) -> str:
    """Return the first path at which a prototype is used. That orders them, as USD numbers them anew in each run."""

    def place(prim: Any) -> str:
        if not prim.IsInPrototype():
            return str(prim.GetPath())
        outer = prim.GetPath().GetPrefixes()[0]
        return _first_instance(prim.GetStage().GetPrimAtPath(outer)) + str(prim.GetPath())[len(str(outer)) :]

    return min(map(place, prototype.GetInstances()))


def all_prims(stage: Any) -> list[Any]:
    """List a stage's prims, and then those of its prototypes."""
    usd = require_extra("pxr.Usd")
    prototypes = sorted(stage.GetPrototypes(), key=_first_instance)
    return [*stage.TraverseAll(), *(prim for each in prototypes for prim in usd.PrimRange(each))]


def authored_spec(prim: Any) -> Any:
    """Return a prim's strongest spec, other than one that only holds our selection of a variant."""
    session = prim.GetStage().GetSessionLayer()
    return next(each for each in prim.GetPrimStack() if each.layer != session)


def authored_path(prim: Any) -> str:
    """Return a prim's path in its strongest layer. Unlike a prototype's path on the stage, that is stable."""
    return str(authored_spec(prim).path)
