"""Comparing two versions of a library."""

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
from horsemat._tools.common import check_time_limit, without_duplicate_keys
from horsemat._tools.page import PAGE_SUFFIXES

from .compare import compare_versions
from .pairing import pair_up
from .result import Change, Detail, Diff, Origin
from .version import Version

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack

__all__ = ["Change", "Detail", "Diff", "diff"]


def _list_side(sources: list[Source]) -> Listing:
    try:
        return list_materials(sources)
    except InputError as error:  # without diagnostics, the command exits with 2: nothing could run
        raise InputError(str(error)) from None


def _versions(listing: Listing, errors: list[Diagnostic]) -> dict[str, Version]:
    """Load one side's materials, by key. Duplicate keys are added to `errors`."""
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
    """Return the real paths of the sources with an HTML suffix, the only ones that a page could overwrite."""
    files = {*listing.referred, *(file for each in versions.values() for file in each.shader_files)}
    return frozenset(os.path.realpath(each) for each in files if each.lower().endswith(PAGE_SUFFIXES))


def _sort_key(change: Change) -> tuple[float, str]:
    """Return the sort key of a change: the most visible first, after those that could not be measured."""
    unmeasured = {"broken": 1e9, "removed": 1e8, "added": -1, "renamed": -2}.get(change.kind, 1e7)
    return -(unmeasured if change.visibility is None else change.visibility), change.key


def diff(
    old: Sources,
    new: Sources,
    *,
    threshold: float | None = None,
    fast: bool = False,
    time_limit: float | None = None,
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
    """Find which materials changed between two versions of a library, how they changed, and how visibly.

    A change in a parent, a texture or a shader is listed under every material that it affects. The two versions may be
    in different formats. A texture that was only renamed, re-encoded or repacked does not count as a change.

    Args:
        old: The earlier version: a file, a folder, a `Material`, a `Library`, or a list of those.
        new: The later version, in the same forms.
        threshold: If given, the result is not `ok` when a material was removed or a change's visibility is above
            this. About 2 is just noticeable.
        fast: List the changes without rendering them or measuring their visibility. No graphics device is needed.
        time_limit: The seconds allowed for one image, as for `thumbnails`.
        include_paths: Folders to search for the files that shaders `#include`.
        allow: Folders outside the sources that they may refer to. A reference to any other file is an error.
        encoding: The text encoding of MTL and OBJ files and of file names in zip archives, such as `"cp1252"`. The
            default is UTF-8.
        jobs: The number of parallel jobs. The default is the number of CPU cores.
        executor: A `concurrent.futures.Executor` to run the work on, such as a Dask cluster's. Its processes must be
            spawned, not forked, and must see the files at the same paths.
        progress: A function that is called with the number of changes rendered and the total.
        backend: The graphics API, as for `Renderer`.
        device: The graphics device, as for `Renderer`.
        **options: Options of `render`, such as `size` and `shape`, except `hdr`.

    Returns:
        The changes, with the most visible first.

    Raises:
        UsageError: An argument is invalid.
        InputError: One of the versions holds no material.
        DeviceError: No graphics device is available, and `fast` is not set.

    Example:
        ```python
        changes = hm.diff("old/", "new/", threshold=2)
        changes.save("diff.html")
        ```
    """
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold < math.inf):
        raise UsageError(f"threshold must be a finite number that is 0 or more, not {threshold!r}")
    if threshold is not None and fast:
        raise UsageError("a threshold is measured on images, and fast renders none; pass only one of the two")
    if options.get("hdr"):
        raise UsageError("a diff needs tone-mapped images, so it cannot be used with hdr")
    check_options(options)
    check_time_limit(time_limit)
    load_options = LoadOptions.from_arguments(include_paths=include_paths, encoding=encoding)
    old_sources = as_sources(old, load_options)
    sources = confine([*old_sources, *as_sources(new, load_options)], allow)
    old_side, new_side = _list_side(sources[: len(old_sources)]), _list_side(sources[len(old_sources) :])

    # The library's rules may downgrade an error. Warnings that they turn into errors are left to `validate`.
    errors = errors_in(apply_severities(errors_in(new_side.diagnostics), Configs()))
    before, after = _versions(old_side, errors), _versions(new_side, errors)
    if (old_side.is_one_file or new_side.is_one_file) and len(before) == len(after) == 1:
        pairs = list(compare_versions(*before.values(), *after.values()))  # even if their keys differ
    else:
        pairs = list(pair_up(before, after))
    changes = [pair.change for pair in pairs]
    if not fast:
        from .visibility import ChangeRenderer, draw_changes

        seconds = time_limit or default_time_limit(math.prod(image_size(options)), options.get("quality"))
        parallel = ParallelMap(
            executor, jobs, progress_or_notebook_bar(progress, "Rendering"), time_limit=seconds
        )
        renderer = ChangeRenderer(backend, device, portable_options(dict(options)))
        changes = draw_changes(pairs, renderer, parallel, errors, has_time_limit=time_limit is not None)
    unchanged = len(after) - sum(change.kind != "removed" for change in changes)
    return Diff(
        changes=tuple(sorted(changes, key=_sort_key)),
        unchanged=unchanged,
        diagnostics=sort_diagnostics(errors),
        threshold=threshold,
        _origin=Origin(
            RelativePaths(paths_of(sources)),
            _sources_named_as_pages(old_side, before) | _sources_named_as_pages(new_side, after),
        ),
    )
