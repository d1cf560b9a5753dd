"""The command line. Each command parses its arguments, calls the function of the same job, and prints."""

from __future__ import annotations

import contextlib
import importlib
import io
import os
import sys
from typing import Any

import click

from horsemat import _native
from horsemat._base.errors import DeviceError, Error, UsageError
from horsemat._base.text import printable

_NAMES = (
    "demo",
    "validate",
    "render",
    "convert",
    "diff",
    "list",
    "gallery",
    "view",
    "compile",
    "cook",
    "schema",
    "doctor",
)


def load_command(name: str) -> click.Command | None:
    """Import the command that is in the module of this name, if there is one."""
    if name not in _NAMES:
        return None
    members = vars(importlib.import_module(f"{__name__}.{name}")).values()
    return next(each for each in members if isinstance(each, click.Command))


def _configure_streams() -> None:
    """Make any file's name printable. Windows would give a pipe or a file an old code page, and CSV a second CR."""
    is_windows_default = os.name == "nt" and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding="utf-8" if is_windows_default else None, errors="backslashreplace", newline="\n"
            )


class _Commands(click.Group):
    """Each command is imported only if it is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_NAMES]  # `list` is one of this package's modules

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        _configure_streams()
        try:
            return super().invoke(ctx)
        except Error as error:
            prefix = "" if error.diagnostics else "error: "
            click.echo(prefix + "\n".join(map(printable, str(error).splitlines())), err=True)
            ctx.exit(1 if error.diagnostics and not isinstance(error, DeviceError | UsageError) else 2)
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            raise  # click ends quietly
        except (
            OSError
        ) as error:  # such as a full disk under standard output, or a working folder that is gone
            place = f"{printable(str(error.filename))}: " if error.filename else ""
            click.echo(f"error: {place}{error.strerror or error}", err=True)
            with contextlib.suppress(OSError):
                sys.stdout.close()  # or Python would try it again as it exits
            ctx.exit(2)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(_native.VERSION, message="horsemat %(version)s")
def main() -> None:
    """Validate, convert and render material libraries, with no display.

    The exit status is 0 if all is fine; 1 if some input has errors, and the rest was still done; and 2 for wrong
    usage, or if nothing can run. Ctrl-C gives 130.
    """
