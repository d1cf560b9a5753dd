from __future__ import annotations

from typing import Any

import click

from .._options import picture_size
from . import shared
from .picture import picture_options


@click.command()
@click.argument("source", type=click.Path(exists=True, readable=False), metavar="SRC")
@picture_options()
@shared.root_option
@shared.include_option
def view(source: str, root: str | None, include_paths: tuple[str, ...], **options: Any) -> None:
    """Open a window on a material or a folder of them, and follow edits to their files. H lists its keys."""
    from .._live.look import Look
    from .._live.viewer import Viewer
    from .._live.window import open_window
    from .._watcher import Watcher

    options = shared.given(options)
    look = Look((), options)
    with open_window(picture_size({"size": options.get("size", 640)})) as window, Watcher() as watcher:
        window.run(Viewer(source, look, watcher, root=root, include_paths=include_paths))
