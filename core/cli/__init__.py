"""The `spoofmap` command. Each command imports the core inside its body, so that `--help` answers at once."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from spoofmap import __version__
from spoofmap.core.cli.ending import run_to_the_end

COMMANDS = "serve corpus features evaluate train score metrics audit suggest forge speakers report cache"
app = typer.Typer(
    help="See how spoofed speech differs from real speech. Without a command, serves the dashboard on the demo.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for name in COMMANDS.split():
    app.command()(getattr(import_module(f"{__name__}.{name}"), name))


@app.callback(invoke_without_command=True)
def version(wanted: Annotated[bool, typer.Option("--version", help="Print the version and stop.")] = False) -> None:
    if wanted:
        print(f"spoofmap {__version__}")
        raise typer.Exit


def main() -> None:
    # Full collections, during the imports and again on the way out, would add half a second to every command.
    gc.set_threshold(2000, 10, 100)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a file name that the terminal cannot show
    run_to_the_end(lambda: app(sys.argv[1:] or ["serve"], prog_name="spoofmap"))
