"""Thumbnails of what is not in material files."""

from __future__ import annotations

from .._convert.importing import Importer, Spread
from .._convert.in_memory import standing_in
from .._convert.options import Options
from .._convert.sources import Found
from .job import Drawn, Studio


def draw_imports(
    found: Found, options: Options, studio: Studio, spread: Spread, *, as_models: bool
) -> list[Drawn]:
    """Notes, such as what was guessed, are left for `convert` to give."""
    if as_models:
        results = list(spread(studio.draw_model, found.documents))
    else:
        outcomes = Importer(studio.draw_imported, options).walk(found, spread)
        results = [
            each for outcome in outcomes for each in (*outcome.results, Drawn(None, outcome.diagnostics))
        ]
    return [
        Drawn(each.picture, [d for d in standing_in(each.diagnostics, studio.origin) if d.severity != "info"])
        for each in results
    ]
