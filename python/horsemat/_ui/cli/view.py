from __future__ import annotations

from typing import Any

import click

from horsemat._model.watcher import Watcher
from horsemat._render.options import image_size

from . import shared
from .render_options import render_options

_DEFAULT_SIZE = 640


@click.command("view", short_help="Show materials in a window that reloads them as you edit.")
@click.argument("source", type=click.Path(exists=True, readable=False), metavar="SRC")
@click.option("--material", "name", metavar="NAME", help="The material to show first, if SRC holds several.")
@render_options(default_size=_DEFAULT_SIZE)
@shared.source_options
def view_command(source: str, name: str | None, **options: Any) -> None:
    """Show materials in a window, and reload them whenever their files change.

    SRC is a material file, a MaterialX file or a folder. Drag to orbit, scroll to zoom, and press H for the list of
    keys. This command needs a display and horsemat[view].
    """
    from horsemat._ui.view_state import ViewState
    from horsemat._ui.window.glfw_window import open_window
    from horsemat._ui.window.viewer import Viewer

    loading = {key: options.pop(key) for key in ("root", "include_paths", "allow", "encoding")}
    options = shared.given(options)
    view = ViewState((), options)
    with (
        open_window(image_size({"size": options.get("size", _DEFAULT_SIZE)})) as window,
        Watcher() as watcher,
    ):
        window.run(Viewer(source, view, watcher, name=name, **loading))
