"""Every check of textures, with each image decoded once."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from .._config import Configs
from .._parallel import Spreader
from .._pixels import Facts
from .._report import Diagnostic
from .house import check_budgets
from .images import check_layers, check_readable, examine, find_duplicates
from .maps import check_maps, reads_alpha
from .physics import check_physics
from .subject import Subject


def check_textures(
    subjects: Sequence[Subject],
    configs: Configs,
    spread: Spreader,
) -> Iterator[Diagnostic]:
    files = {file for subject in subjects for each in subject.maps for file in each.files}
    present = sorted(filter(os.path.isfile, files))
    results = dict(zip(present, spread(examine, present, lambda _file, cause: cause, "threads"), strict=True))
    facts = {file: each for file, each in results.items() if isinstance(each, Facts)}
    failures = {file: each for file, each in results.items() if isinstance(each, str)}
    alpha_read = {each.file for subject in subjects for each in subject.maps if reads_alpha(each, subject)}
    for subject in subjects:
        yield from check_readable(subject, failures)
        yield from check_layers(subject, facts)
        yield from check_maps(subject, facts, alpha_read)
        yield from check_physics(subject, facts)
    yield from find_duplicates(facts)
    yield from check_budgets(subjects, facts, configs)
