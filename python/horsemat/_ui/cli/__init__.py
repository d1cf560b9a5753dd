"""The command line. Each command parses its arguments, calls the matching Python function, and prints the result."""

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

_COMMAND_NAMES = (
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
    """Import and return the command with this name, or None if there is no such command."""
    if name not in _COMMAND_NAMES:
        return None
    members = vars(importlib.import_module(f"{__name__}.{name}")).values()
    return next(each for each in members if isinstance(each, click.Command))


def _configure_streams() -> None:
    """Set up the standard streams so that any file name can be printed.

    By default, Windows writes to pipes and files in a legacy code page, and adds a second CR to each CSV row.
    """
    is_windows_default = os.name == "nt" and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding="utf-8" if is_windows_default else None, errors="backslashreplace", newline="\n"
            )


class _LazyGroup(click.Group):
    """A command group that imports each command only when it is needed, and turns errors into exit statuses."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_COMMAND_NAMES]  # in this package, `list` names a module and not the built-in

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
            raise  # click exits quietly on a closed pipe
        except OSError as error:  # for example, the disk is full or the working folder was deleted
            where = f"{printable(str(error.filename))}: " if error.filename else ""
            click.echo(f"error: {where}{error.strerror or error}", err=True)
            with contextlib.suppress(OSError):
                sys.stdout.close()  # otherwise Python would flush it again at exit, and fail again
            ctx.exit(2)


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(_native.VERSION, message="horsemat %(version)s")
def main() -> None:
    """Validate, convert and render material libraries. No display is needed.

    Run `horsemat COMMAND --help` for a command's options, or `horsemat demo` for a first result.

    The exit status is 0 on success. It is 1 if some inputs have errors; the other inputs are still processed. It is 2
    if the arguments are wrong or nothing could run, and 130 after Ctrl-C.
    """
