"""The `horsemat` program."""

import gc
import sys


def run() -> None:
    """Run the command line. The process is expected to end afterwards."""
    # Imported modules live until the process ends, so the garbage collector need not scan them, now or at exit.
    gc.disable()
    from horsemat._base.workers import forking
    from horsemat._ui.cli import load_command, main

    name = sys.argv[1] if sys.argv[1:] else ""
    load_command(name)
    gc.freeze()
    gc.enable()
    # Other commands hold locks and open documents when their workers start, which a fork would inherit.
    forking.is_allowed = name == "render"
    try:
        main(prog_name="horsemat")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
