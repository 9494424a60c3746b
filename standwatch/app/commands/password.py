"""`standwatch password`."""

import sys
from typing import Annotated

import typer

from standwatch.errors import UsageError


def password(user: Annotated[str, typer.Argument(help="Who will sign in with it.")]) -> None:
    """Ask for a password, and print the lines that let a user into the dashboard."""
    import yaml

    from standwatch.app.dashboard import passwords

    if not user.strip():
        raise UsageError("the user needs a name, as in 'standwatch password anna'")
    if sys.stdin.isatty():
        chosen = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        chosen = sys.stdin.readline(passwords.LONGEST + 2).rstrip("\r\n")
    if not passwords.SHORTEST <= len(chosen) <= passwords.LONGEST:
        raise UsageError(f"a password has {passwords.SHORTEST} to {passwords.LONGEST} characters")
    lines = {"dashboard": {"users": {user.strip(): passwords.hashed(chosen)}}}
    typer.echo("Add this to the configuration, and restart the service:", err=True)
    typer.echo(yaml.safe_dump(lines, allow_unicode=True), nl=False)
