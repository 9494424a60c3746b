"""What the store holds: past alerts, their evidence, and the journal."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Path, Query
from fastapi.responses import FileResponse, StreamingResponse

from standwatch.app.dashboard import describing
from standwatch.app.dashboard.api.context import Served
from standwatch.app.store import exporting
from standwatch.app.store.incident import Filter, Incident, Verdict
from standwatch.app.store.media import SUFFIXES, Piece
from standwatch.app.store.store import Store
from standwatch.risk.events import Level

router = APIRouter(prefix="/api")

Id = Annotated[str, Path(pattern=r"^[0-9a-zA-Z_-]{1,100}$")]  # it becomes a file's name
Time = Annotated[float | None, Query(ge=0, le=1e11)]


def _filter(
    camera: Annotated[tuple[str, ...], Query(max_length=256)] = (),
    kind: Annotated[tuple[str, ...], Query(max_length=256)] = (),
    level: Annotated[tuple[Level, ...], Query(max_length=3)] = (),
    since: Time = None,
    until: Time = None,
    verdict: Verdict | None = None,
    only: Literal["open", "unacknowledged"] | None = None,
) -> Filter:
    states = only == "open", only == "unacknowledged"
    return Filter(camera, kind, level, since, until, verdict, *states)


Wanted = Annotated[Filter, Depends(_filter)]


@router.get("/history")
def history(
    context: Served,
    wanted: Wanted,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    after: str | None = None,
) -> list[dict[str, Any]]:
    store = context.stored()
    return [_with_media(each, store) for each in store.history(wanted, limit, after)]


@router.get("/timeline")
def timeline(
    context: Served, wanted: Wanted, buckets: Annotated[int, Query(ge=1, le=200)] = 48
) -> list[dict[str, int]]:
    if wanted.since is None or wanted.until is None or wanted.since >= wanted.until:
        raise HTTPException(400, "a timeline needs `since`, and a later `until`")
    return context.stored().tally(wanted, buckets)


@router.get("/names")
def names(context: Served) -> dict[str, list[str]]:
    cameras, kinds = context.stored().names()
    return {"cameras": cameras, "kinds": kinds}


@router.get("/journal")
def journal(context: Served) -> list[dict[str, Any]]:
    return [{"time": time, "text": text} for time, text in context.stored().journal(100)]


@router.get("/export.{form}")
def export(form: Literal["csv", "jsonl"], context: Served, wanted: Wanted) -> StreamingResponse:
    lines_of = exporting.csv_lines if form == "csv" else exporting.json_lines
    chunks = _chunks(iter(lines_of(context.stored(), wanted)))
    first = next(chunks, "")  # a store that fails must do so before the download begins
    return StreamingResponse(
        chain([first], chunks),
        media_type="text/csv" if form == "csv" else "application/jsonl",
        headers={"Content-Disposition": f'attachment; filename="standwatch-alerts.{form}"'},
    )


@router.get("/alerts/{incident}")
def alert(incident: Id, context: Served) -> dict[str, Any]:
    # A live one may be missing from a store that has failed.
    live = next((each for each in context.controls.status().incidents if each.id == incident), None)
    if found := live or context.stored().incident(incident):
        return _with_media(found, context.store)
    raise HTTPException(404, "there is no such alert; it may have passed the store's age limit")


@router.get("/alerts/{incident}/{piece}")
def evidence(incident: Id, piece: Piece, context: Served) -> FileResponse:
    path = context.stored().media.path(incident, piece)
    if not path.is_file():
        raise HTTPException(404, f"this alert has no {piece}")
    return FileResponse(path, filename=path.name, content_disposition_type="inline")


def _with_media(incident: Incident, store: Store | None) -> dict[str, Any]:
    """Each piece that exists, with a version that changes when it is replaced."""
    media = {}
    for piece in SUFFIXES:
        if store:
            with suppress(OSError):
                media[piece] = str(store.media.path(incident.id, piece).stat().st_mtime_ns)
    return describing.of_incident(incident) | {"media": media}


def _chunks(lines: Iterator[str]) -> Iterator[str]:
    while chunk := "".join(islice(lines, 500)):
        yield chunk
