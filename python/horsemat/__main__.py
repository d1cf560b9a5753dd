"""The `horsemat` program."""

import gc
import sys


def run() -> None:
    """Run the command line as the whole of this process."""
    # What is imported lasts until the end, so the collector need not go through it, now or at exit.
    gc.disable()
    from horsemat._base.workers import forking
    from horsemat._ui.cli import load_command, main

    name = sys.argv[1] if sys.argv[1:] else ""
    load_command(name)
    gc.freeze()
    gc.enable()
    forking.is_allowed = (
        name == "render"
    )  # other commands hold locks and documents open as their workers start
    try:
        main(prog_name="horsemat")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
