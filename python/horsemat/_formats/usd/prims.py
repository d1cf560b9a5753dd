"""Listing the prims of a stage, in an order that is the same in every run."""

from __future__ import annotations

import functools
from typing import Any

from horsemat._base.extras import require_extra


def all_prims(stage: Any) -> list[Any]:
    """List a stage's prims, and then those of its prototypes."""

    def place(prim: Any) -> str:
        if not prim.IsInPrototype():
            return str(prim.GetPath())
        outer = prim.GetPath().GetPrefixes()[0]
        return first_instance(stage.GetPrimAtPath(outer)) + str(prim.GetPath())[len(str(outer)) :]

    @functools.cache
    def first_instance(prototype: Any) -> str:
        """Return the first path at which a prototype is used. USD's own prototype names differ from run to run."""
        return min(map(place, prototype.GetInstances()))

    usd = require_extra("pxr.Usd")
    prototypes = sorted(stage.GetPrototypes(), key=first_instance)
    return [*stage.TraverseAll(), *(prim for each in prototypes for prim in usd.PrimRange(each))]


def count_prims(stage: Any) -> int:
    """Count a stage's prims as if each instance had its own, without visiting them all."""
    usd = require_extra("pxr.Usd")

    @functools.cache
    def count_under(root: Any) -> int:
        return sum(
            count_under(each.GetPrototype()) if each.IsInstance() else 1 for each in usd.PrimRange(root)
        )

    return count_under(stage.GetPseudoRoot())


def children_of(prim: Any) -> list[Any]:
    """List a prim's active, defined children. It also works inside an instance, and under an `over`."""
    usd, defined = require_extra("pxr.Usd"), require_extra("pxr.Sdf").SpecifierDef
    children = prim.GetFilteredChildren(usd.TraverseInstanceProxies(usd.PrimIsActive))
    return [each for each in children if each.GetSpecifier() == defined]


def shared_path(prim: Any) -> Any:
    """Return a prim's path. For a prim inside an instance, return the path of the matching prim in the prototype."""
    return (prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim).GetPath()


def authored_spec(prim: Any) -> Any:
    """Return a prim's strongest spec outside the session layer, which only holds our variant selections."""
    session = prim.GetStage().GetSessionLayer()
    return next(each for each in prim.GetPrimStack() if each.layer != session)


def authored_path(prim: Any) -> str:
    """Return a prim's path in its strongest layer. Unlike a prototype's path on the stage, that is stable."""
    return str(authored_spec(prim).path)
