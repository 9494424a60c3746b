"""`standwatch events`."""

import os
import re
import shlex
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from standwatch.app.store.incident import Filter
from standwatch.errors import StandwatchError, UsageError
from standwatch.risk.events import Level

if TYPE_CHECKING:
    from standwatch.app.store.store import Store

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_WHEN = "as 2027-01-31, 2027-01-31T08:00, or 2h for two hours ago"


def events(
    store: Annotated[Path | None, typer.Option(help="The store's folder.")] = None,
    config: Annotated[Path | None, typer.Option(help="A configuration, to find it by.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The lines of --events.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="A row for each incident.")] = False,
    dataset: Annotated[
        Path | None, typer.Option(help="Write the alerts marked true or false here, to train on.")
    ] = None,
    camera: Annotated[list[str] | None, typer.Option(help="Repeatable.")] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Such as fall. Repeatable.")] = None,
    level: Annotated[list[str] | None, typer.Option(help="S1, S2 or S3. Repeatable.")] = None,
    since: Annotated[str | None, typer.Option(help=f"Raised then or later, {_WHEN}.")] = None,
    until: Annotated[str | None, typer.Option(help="Raised before then.")] = None,
    only_open: Annotated[bool, typer.Option("--open", help="Not yet cleared.")] = False,
    verdict: Annotated[Literal["true", "false"] | None, typer.Option(help="Marked so.")] = None,
) -> None:
    """List stored alerts, or export them."""
    from standwatch.app.store.exporting import csv_lines, json_lines
    from standwatch.app.store.store import Store
    from standwatch.app.store.table import table_lines

    if as_json + as_csv + bool(dataset) > 1:
        raise UsageError("give only one of --json, --csv and --dataset")
    span = _moment("--since", since), _moment("--until", until)
    if span[0] is not None and span[1] is not None and span[0] >= span[1]:
        raise UsageError(f"--since {since} is not before --until {until}")
    wanted = Filter(
        tuple(camera or ()), tuple(kind or ()), _levels(level or []), *span, verdict, only_open
    )
    with closing(Store(_folder(store, config))) as opened:
        _mention_unknown_names(opened, wanted)
        if dataset:
            _export(opened, wanted, dataset)
            return
        lines = json_lines if as_json else csv_lines if as_csv else table_lines
        if not _print(lines(opened, wanted)) and not as_json:
            typer.echo("No alerts match." if wanted != Filter() else "No alerts.", err=True)


def _folder(store: Path | None, config: Path | None) -> Path:
    from standwatch.app.store.database import FILE

    if config and not store:
        from standwatch.app.config import load_config

        store = load_config(config).store.folder(config)
    if not store:
        raise UsageError("name the store, with --store DIR or --config FILE")
    try:
        (store / FILE).stat()
    except PermissionError as error:
        raise UsageError(f"{store} is private; run this as the user who owns it") from error
    except OSError as error:
        fix = "give the folder that `serve` or `run --store` wrote"
        raise UsageError(f"{store} holds no store; {fix}") from error
    return store


def _levels(given: list[str]) -> tuple[str, ...]:
    for level in given:
        if level.upper() not in get_args(Level):
            raise UsageError(f"--level {level}: write S1, S2 or S3")
    return tuple(level.upper() for level in given)


def _moment(flag: str, text: str | None) -> float | None:
    """A time with no zone is local."""
    if text is None:
        return None
    if ago := re.fullmatch(r"(\d+(?:\.\d+)?)([smhdw])", text):
        return time.time() - float(ago[1]) * _SECONDS[ago[2]]
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError) as error:
        raise UsageError(f"{flag} {text!r} is not a time; write it {_WHEN}") from error


def _mention_unknown_names(store: "Store", wanted: Filter) -> None:
    """Not an error, as a quiet camera has no alerts either."""
    from standwatch.configs.strict import suggest

    asked = {"camera": wanted.cameras, "kind": wanted.kinds}
    for (what, names), known in zip(asked.items(), store.names(), strict=True):
        for name in names:
            if known and name not in known:
                typer.echo(
                    f"no stored alert has the {what} {name!r}; {suggest(name, known)}", err=True
                )


def _print(lines: Iterable[str]) -> bool:
    """Whether there were any."""
    line = ""
    try:
        for line in lines:
            sys.stdout.buffer.write(line.encode())
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again as it exits
        if not isinstance(error, BrokenPipeError):
            raise StandwatchError(f"cannot write the output: {error.strerror}") from error
    return bool(line)


def _export(store: "Store", wanted: Filter, folder: Path) -> None:
    from standwatch.app.store.lessons import write_dataset

    try:
        exported = write_dataset(store, wanted, folder)
    except OSError as error:
        raise StandwatchError(f"cannot write {folder}: {error.strerror}") from error
    for why, count in exported.left_out.items():
        typer.echo(f"Left out {count}: {why}.", err=True)
    if not exported.written:
        raise StandwatchError("there is nothing to train on; mark alerts true or false first")
    for name, count in exported.written.items():
        data = shlex.quote(str(folder))
        typer.echo(f"Wrote {count} for {name}. To learn from them:")
        typer.echo(f"  standwatch train feedback --from {name} --data {data} --out tuned-{name}")
