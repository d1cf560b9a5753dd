"""Thumbnails of what is not in material files."""

from __future__ import annotations

from dataclasses import replace

from .._convert.gather import Gathered
from .._convert.importing import Importer, where_to_read
from .._convert.in_memory import standing_in
from .._parallel import Spreader
from .job import Drawn, Studio, lost_picture


def draw_imports(gathered: Gathered, studio: Studio, spread: Spreader, *, as_models: bool) -> list[Drawn]:
    """Notes, such as what was guessed, are left for `convert` to give."""
    models = gathered.found.documents
    if as_models:
        results = list(
            spread(
                studio.draw_model,
                models,
                lambda each, cause: lost_picture(each.path, cause),
                where_to_read(models),
            )
        )
    else:
        outcomes = Importer(studio.draw_imported, gathered.options).walk(gathered.found, spread)
        results = [
            each
            for outcome in outcomes
            for each in (*outcome.results, Drawn(diagnostics=outcome.diagnostics))
        ]
    return [
        replace(
            each,
            diagnostics=[d for d in standing_in(each.diagnostics, studio.origin) if d.severity != "info"],
        )
        for each in results
    ]
