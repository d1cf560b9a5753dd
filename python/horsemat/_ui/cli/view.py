from __future__ import annotations

from typing import Any

import click

from horsemat._model.watcher import Watcher
from horsemat._render.options import image_size

from . import shared
from .render_options import render_options


@click.command("view")
@click.argument("source", type=click.Path(exists=True, readable=False), metavar="SRC")
@click.option(
    "--material", "name", metavar="NAME", help="The material to start with, where there are several."
)
@render_options()
@shared.root_option
@shared.include_option
@shared.encoding_option
def view_command(
    source: str,
    name: str | None,
    root: str | None,
    include_paths: tuple[str, ...],
    encoding: str | None,
    **options: Any,
) -> None:
    """Open a window on a material, a .mtlx or a folder of them, and follow edits to their files. H lists its keys."""
    from horsemat._ui.view_state import ViewState
    from horsemat._ui.window.glfw_window import open_window
    from horsemat._ui.window.viewer import Viewer

    options = shared.given(options)
    look = ViewState((), options)
    with open_window(image_size({"size": options.get("size", 640)})) as window, Watcher() as watcher:
        window.run(
            Viewer(
                source, look, watcher, name=name, root=root, include_paths=include_paths, encoding=encoding
            )
        )
