"""What a change did to a library."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING

from .._config import Configs
from .._errors import InputError, UsageError
from .._files import StrPath, as_several
from .._library import Library, scan
from .._options import RenderOptions, check_options, picture_size, portable
from .._parallel import Progress, Spreader, usual_time_limit
from .._progress import or_notebook_bar
from .._report import Diagnostic, as_shown, in_reading_order
from .._validate.house import regrade
from .compare import Pair, Version, pair_up
from .result import Change, Detail, Diff

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack

__all__ = ["Change", "Detail", "Diff", "diff"]


def _read(
    source: StrPath | Library, include_paths: list[StrPath], configs: Configs
) -> tuple[dict[str, Version], list[Diagnostic]]:
    entries, found = scan(source, None, include_paths)
    if not entries:
        raise InputError("\n".join(map(str, found)))
    # Rules may excuse an error. Those that they make of warnings are for `validate` to report.
    errors = [
        each
        for each in regrade((d for d in found if d.severity == "error"), configs)
        if each.severity == "error"
    ]
    digests: dict[str, str] = {}
    return {entry.key: Version.of(entry, digests) for entry in entries}, errors


def _order(change: Change) -> tuple[float, str]:
    """What cannot be measured comes first, since it must be looked at."""
    unmeasured = {"broken": 1e9, "removed": 1e8, "added": -1, "renamed": -2}.get(change.kind, 1e7)
    return -(unmeasured if change.visibility is None else change.visibility), change.key


def diff(
    old: StrPath | Library,
    new: StrPath | Library,
    *,
    threshold: float | None = None,
    fast: bool = False,
    include_paths: Iterable[StrPath] = (),
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    backend: str | None = None,
    device: int | str | None = None,
    **options: Unpack[RenderOptions],
) -> Diff:
    """Compares two versions of a library, or of one material file.

    It finds the materials that changed, directly or through a parent, a texture or a shader's files. Unless `fast`,
    it draws each before and after, and measures how visible the change is. With a `threshold`, the result is not
    `ok` if a change is more visible than that, or a material is removed. The other arguments are as for
    `thumbnails`.

    >>> changes = hm.diff("main/materials", "branch/materials", threshold=2)
    >>> changes.save("diff.html")
    """
    if threshold is not None and (fast or not isinstance(threshold, Real) or not 0 <= threshold < math.inf):
        raise UsageError("a threshold is a number from 0, and needs the pictures that fast leaves out")
    if options.get("hdr"):
        raise UsageError("a comparison is of tone-mapped pictures, not hdr")
    check_options(options)
    include_paths = as_several(include_paths)
    (before, _), (after, errors) = (_read(each, include_paths, Configs()) for each in (old, new))
    pairs: list[Pair] = list(pair_up(before, after))
    changes = [pair.change for pair in pairs if fast]
    if not fast:
        from .pictures import Painter, for_anywhere, lost_change

        bar, pixels = or_notebook_bar(progress, "Drawing"), math.prod(picture_size(options))
        spread = Spreader(executor, jobs, bar, time_limit=2 * usual_time_limit(pixels))
        # Only a worker can be stopped, and a user's shader may never end.
        has_own_code = any(side.has_own_shader for pair in pairs for side in (pair.old, pair.new) if side)
        painter, placed = Painter(backend, device, portable(dict(options))), list(map(for_anywhere, pairs))
        for change, problems in spread(
            painter, placed, lost_change, "workers" if has_own_code else "threads"
        ):
            changes.append(replace(change, kind="broken") if problems else change)
            errors += as_shown(problems)
    unchanged = len(after) - sum(change.kind != "removed" for change in changes)
    return Diff(
        changes=tuple(sorted(changes, key=_order)),
        unchanged=unchanged,
        diagnostics=in_reading_order(errors),
        threshold=threshold,
    )
