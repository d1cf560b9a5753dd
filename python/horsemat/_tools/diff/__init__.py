"""What a change did to a library."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING

from horsemat._base.diagnostic import Diagnostic, errors_in, sort_diagnostics
from horsemat._base.errors import InputError, UsageError
from horsemat._base.files import StrPath
from horsemat._base.parallel import ParallelMap, Progress, default_time_limit
from horsemat._base.progress import progress_or_notebook_bar
from horsemat._model.load_options import LoadOptions
from horsemat._render.options import RenderOptions, check_options, image_size, portable_options
from horsemat._sources.arguments import Sources, as_sources, paths_of
from horsemat._sources.config import Configs, apply_severities
from horsemat._sources.confine import confine
from horsemat._sources.discovery import Source
from horsemat._sources.listing import Listing, list_materials
from horsemat._sources.relative_paths import RelativePaths
from horsemat._tools.common import without_duplicate_keys
from horsemat._tools.page import PAGE_SUFFIXES

from .compare import compare_versions
from .pairing import pair_up
from .result import Change, Detail, Diff, Origin
from .version import Version

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack

__all__ = ["Change", "Detail", "Diff", "diff"]


def _list(sources: list[Source]) -> Listing:
    try:
        return list_materials(sources)
    except InputError as error:  # with no diagnostics, it says that nothing could run
        raise InputError(str(error)) from None


def _versions(listing: Listing, errors: list[Diagnostic]) -> dict[str, Version]:
    digests: dict[str, str] = {}
    counts = Counter(entry.file for entry in listing.entries)
    versions = (
        Version(
            listing.short_key(entry),
            entry,
            digests,
            is_whole_file=listing.is_one_file,
            is_alone=counts[entry.file] == 1,
        )
        for entry in without_duplicate_keys(listing.entries, errors)
    )
    return {each.key: each for each in versions}


def _sources_named_as_pages(listing: Listing, versions: dict[str, Version]) -> frozenset[str]:
    """Return the real paths of the only sources that saving a page could overwrite."""
    files = {*listing.referred, *(file for each in versions.values() for file in each.shader_files)}
    return frozenset(os.path.realpath(each) for each in files if each.lower().endswith(PAGE_SUFFIXES))


def _order(change: Change) -> tuple[float, str]:
    """Sort the most visible first. What cannot be measured comes before that, since it must be looked at."""
    unmeasured = {"broken": 1e9, "removed": 1e8, "added": -1, "renamed": -2}.get(change.kind, 1e7)
    return -(unmeasured if change.visibility is None else change.visibility), change.key


def diff(
    old: Sources,
    new: Sources,
    *,
    threshold: float | None = None,
    fast: bool = False,
    include_paths: Iterable[StrPath] = (),
    allow: StrPath | Iterable[StrPath] = (),
    encoding: str | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    backend: str | None = None,
    device: int | str | None = None,
    **options: Unpack[RenderOptions],
) -> Diff:
    """Compare two versions of a library or of one material, as files, folders, Libraries or Materials.

    The two may be of different formats. Equal pixels under another file's name, or packed another way, are no change.

    It finds the materials that changed, directly or through a parent, a texture or a shader's files. Unless `fast`,
    it draws each before and after, and measures how visible the change is. With a `threshold`, the result is not
    `ok` if a change is more visible than that, or a material is removed. The other arguments are as for
    `thumbnails`.

    >>> changes = hm.diff("main/materials", "branch/materials", threshold=2)
    >>> changes.save("diff.html")
    """
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold < math.inf):
        raise UsageError(f"threshold must be a finite number that is 0 or more, not {threshold!r}")
    if threshold is not None and fast:
        raise UsageError("a threshold is measured on images, and fast renders none; pass only one of the two")
    if options.get("hdr"):
        raise UsageError("a comparison is of tone-mapped images, not hdr")
    check_options(options)
    load_options = LoadOptions.from_arguments(include_paths=include_paths, encoding=encoding)
    old_sources = as_sources(old, load_options)
    sources = confine([*old_sources, *as_sources(new, load_options)], allow)
    old_side, new_side = _list(sources[: len(old_sources)]), _list(sources[len(old_sources) :])

    # Rules may excuse an error. Those that they make of warnings are for `validate` to report.
    errors = errors_in(apply_severities(errors_in(new_side.diagnostics), Configs()))
    before, after = _versions(old_side, errors), _versions(new_side, errors)
    if (old_side.is_one_file or new_side.is_one_file) and len(before) == len(after) == 1:
        pairs = list(compare_versions(*before.values(), *after.values()))  # whatever their names
    else:
        pairs = list(pair_up(before, after))
    changes = [pair.change for pair in pairs]
    if not fast:
        from .visibility import ChangeRenderer, draw_changes

        time_limit = 2 * default_time_limit(math.prod(image_size(options)), options.get("quality"))
        parallel = ParallelMap(
            executor, jobs, progress_or_notebook_bar(progress, "Drawing"), time_limit=time_limit
        )
        renderer = ChangeRenderer(backend, device, portable_options(dict(options)))
        changes = draw_changes(pairs, renderer, parallel, errors)
    unchanged = len(after) - sum(change.kind != "removed" for change in changes)
    return Diff(
        changes=tuple(sorted(changes, key=_order)),
        unchanged=unchanged,
        diagnostics=sort_diagnostics(errors),
        threshold=threshold,
        _origin=Origin(
            RelativePaths(paths_of(sources)),
            _sources_named_as_pages(old_side, before) | _sources_named_as_pages(new_side, after),
        ),
    )
