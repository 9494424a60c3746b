"""The `standwatch` command. Each file in commands/ holds the command of its name.

All of them are imported for `--help`, so they import what is slow only once they are called.
"""

import importlib
import logging
import pkgutil
import sys
from typing import Annotated

import typer

from standwatch.app import commands
from standwatch.errors import StandwatchError

_LISTED_FIRST = ["run", "serve", "demo", "doctor"]

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"standwatch {version('standwatch')}")
        raise typer.Exit


@app.callback()
def _standwatch(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Watch cameras for people in danger. Start with 'standwatch demo'."""


_found = [module.name for module in pkgutil.iter_modules(commands.__path__)]
for _name in dict.fromkeys(name for name in _LISTED_FIRST + _found if name in _found):
    app.command(_name)(getattr(importlib.import_module(f"{commands.__name__}.{_name}"), _name))


def main() -> None:
    logging.basicConfig(format="%(message)s")
    try:
        app()
    except StandwatchError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        if not error.filename:
            raise
        _fail(f"{error.filename}: {error.strerror}", StandwatchError.exit_status)


def _fail(reason: str, status: int) -> None:
    from standwatch.app.wording import printable

    typer.echo(f"error: {printable(reason)}", err=True)
    sys.exit(status)
