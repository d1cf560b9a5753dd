"""Enumerating the variants of the variant sets that a stage leaves unselected."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from horsemat._base.errors import InputError, did_you_mean
from horsemat._base.extras import require_extra
from horsemat._formats.import_context import ImportContext

from .layers import require_clips_inside, require_layers_inside
from .limits import check_composed_size
from .prims import all_prims

_MAX_SELECTIONS = 1024  # after this many, further variant sets stay unselected


class Selection(NamedTuple):
    path: Any
    variant_set: str
    variant: str


Choice: TypeAlias = tuple[Selection, ...]
"""The variant selections under which some prims exist, outermost first."""


def _first_unselected_set(prim: Any) -> Any:
    """Find a prim's first variant set that has no selection, if a selection can be authored on the prim."""
    if not prim.HasVariantSets() or prim.IsInPrototype() or prim.IsInstanceProxy() or not prim.IsActive():
        return None
    sets = map(prim.GetVariantSet, prim.GetVariantSets().GetNames())
    return next((each for each in sets if each.GetVariantNames() and not each.GetVariantSelection()), None)


def unread_sets(prim: Any) -> Iterator[tuple[str, str]]:
    """List a prim's variant sets that have variants other than the selected one, each with its selection."""
    for name in prim.GetVariantSets().GetNames() if prim.HasVariantSets() else ():
        variants = prim.GetVariantSet(name)
        if set(variants.GetVariantNames()) - {variants.GetVariantSelection()}:
            yield name, variants.GetVariantSelection()


def _select(prim: Any, variant_set: str, variant: str, context: ImportContext) -> None:
    """Select a variant in the session layer, unless the stage would then compose too many prims."""
    sdf, stage, path = require_extra("pxr.Sdf"), prim.GetStage(), prim.GetPath()
    with sdf.ChangeBlock():  # the stage composes the variant only when this block ends
        selections = sdf.CreatePrimInLayer(stage.GetSessionLayer(), path).variantSelections
        selections[variant_set] = variant
        try:
            check_composed_size(stage.GetRootLayer(), context, stage.GetSessionLayer(), path)
        except InputError:
            del selections[variant_set]
            raise


def select_everywhere(stage: Any, variant: str, context: ImportContext) -> bool:
    """Select a variant in every set that has one of that name, outermost first.

    Return whether the stage has any variant sets.
    """
    names: set[str] = set()
    waiting = stage.GetPseudoRoot().GetAllChildren()
    for prim in waiting:  # a selection only changes its prim's descendants, which are listed after it
        for name in prim.GetVariantSets().GetNames():
            offered = prim.GetVariantSet(name).GetVariantNames()
            names.update(offered)
            if variant in offered:
                _select(prim, name, variant, context)
        waiting += prim.GetAllChildren()
    require_layers_inside(stage, context)
    if names and variant not in names:
        raise context.error(
            f'it has no variant "{variant}"', did_you_mean(variant, sorted(names)), "unknown-value"
        )
    return bool(names)


def _affected_subtree(prim: Any) -> Any:
    """Return the path of the subtree that a prim's variants affect: its enclosing material, or else the prim itself."""
    ancestors = map(prim.GetStage().GetPrimAtPath, prim.GetPath().GetPrefixes())
    return next((each for each in ancestors if each.GetTypeName() == "Material"), prim).GetPath()


def _split_by_unselected_sets(prims: list[Any]) -> tuple[list[Any], dict[Any, tuple[Any, str]]]:
    """Split prims by whether they depend on an unselected variant set.

    Return the prims that do not, and a map from each outermost subtree that does to the set's prim path and name.
    """
    scopes: dict[Any, tuple[Any, str]] = {}

    def is_settled(prim: Any) -> bool:
        if prim.IsInPrototype():
            prototype = prim.GetStage().GetPrimAtPath(prim.GetPath().GetPrefixes()[0])
            return any(map(is_settled, prototype.GetInstances()))
        return scopes.keys().isdisjoint(prim.GetPath().GetPrefixes())

    shared, repeats = set(), set()
    for prim in prims:
        if (variants := _first_unselected_set(prim)) and is_settled(prim):
            scopes[_affected_subtree(prim)] = prim.GetPath(), variants.GetName()
            if prim.IsInstance():  # instances of one prototype have the same variants
                if prim.GetPrototype().GetPath() in shared:
                    repeats.add(_affected_subtree(prim))
                shared.add(prim.GetPrototype().GetPath())
    settled = list(filter(is_settled, prims)) if scopes else prims
    return settled, {scope: each for scope, each in scopes.items() if scope not in repeats}


class Variants:
    """Selects variants on a second stage, so that the prims of the original stage stay valid."""

    def __init__(self, stage: Any, context: ImportContext) -> None:
        self._source = stage
        self._context = context
        self._selections_left = _MAX_SELECTIONS

    @functools.cached_property
    def _stage(self) -> Any:
        stage = require_extra("pxr.Usd").Stage.Open(self._source.GetRootLayer())
        stage.SetEditTarget(stage.GetSessionLayer())
        return stage

    @contextlib.contextmanager
    def _selecting(self, selection: Selection) -> Iterator[None]:
        _select(
            self._stage.GetPrimAtPath(selection.path), selection.variant_set, selection.variant, self._context
        )
        try:
            require_layers_inside(self._stage, self._context)
            yield
        finally:
            prim = self._stage.GetPrimAtPath(selection.path)
            prim.GetVariantSet(selection.variant_set).ClearVariantSelection()

    @contextlib.contextmanager
    def choosing(self, choice: Choice) -> Iterator[Any]:
        """Yield a stage on which these variants are selected."""
        with contextlib.ExitStack() as stack:
            for selection in choice:
                stack.enter_context(self._selecting(selection))
            yield self._stage if choice else self._source

    def _prims_under(self, scope: Any) -> list[Any]:
        usd = require_extra("pxr.Usd")
        everything = usd.TraverseInstanceProxies(usd.PrimAllPrimsPredicate)
        prims = list(usd.PrimRange(self._stage.GetPrimAtPath(scope), everything))
        for prim in prims:
            require_clips_inside(prim, self._context)
        return prims

    def _explore(self, prims: list[Any], choice: Choice) -> Iterator[tuple[Choice, list[Any]]]:
        settled, scopes = _split_by_unselected_sets(prims)
        yield choice, settled
        for scope, (path, name) in scopes.items():
            names = self._stage.GetPrimAtPath(path).GetVariantSet(name).GetVariantNames()
            if len(names) > self._selections_left:
                yield choice, self._prims_under(scope)
                continue
            self._selections_left -= len(names)
            for variant in names:
                selection = Selection(path, name, variant)
                with self._selecting(selection):
                    yield from self._explore(self._prims_under(scope), (*choice, selection))

    def walk(self) -> Iterator[tuple[Choice, list[Any]]]:
        """List the prims that need no variant selection, and then the prims of each choice of variants.

        Each list is only valid until the next is taken.
        """
        prims = all_prims(self._source)
        for prim in prims:
            require_clips_inside(prim, self._context)
        return self._explore(prims, ())
