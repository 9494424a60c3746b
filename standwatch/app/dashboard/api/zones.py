"""Reading and replacing a camera's zones."""

import hashlib
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import Field, StringConstraints

from standwatch.app.dashboard.api.context import Body, Served, User
from standwatch.configs.strict import validate
from standwatch.errors import UsageError
from standwatch.risk.zones import MOST_POINTS, MOST_ZONES, View, Zone

router = APIRouter(prefix="/api")


class Outline(Body):
    name: Annotated[str, StringConstraints(max_length=200)]
    kind: str
    points: list[tuple[float, float]] = Field(max_length=MOST_POINTS)


class Drawing(Body):
    zones: list[Outline] = Field(max_length=MOST_ZONES)
    revision: str | None = None  # that was edited. Without one, whatever is there is replaced


@router.get("/zones")
def zones(camera: str, context: Served) -> dict[str, Any]:
    view = context.controls.view(camera)
    outlines = [{"name": name, **zone.model_dump()} for name, zone in view.zones.items()]
    return {"zones": outlines, "revision": _revision(view)}


@router.put("/zones")
def set_zones(camera: str, drawing: Drawing, context: Served, user: User) -> dict[str, Any]:
    if drawing.revision not in (None, _revision(context.controls.view(camera))):
        raise HTTPException(409, "someone else has changed these zones; discard yours to see them")
    drawn = {}
    for outline in drawing.zones:
        if not outline.name.strip():
            raise UsageError("a zone has no name; give it one")
        if outline.name in drawn:
            raise UsageError(f"two zones are called '{outline.name}'; rename one")
        shape = outline.model_dump(exclude={"name"})
        drawn[outline.name] = validate(Zone, shape, f"zone '{outline.name}'")
    context.controls.set_zones(camera, drawn, user)
    return zones(camera, context)


def _revision(view: View) -> str:
    return hashlib.sha256(view.model_dump_json(include={"zones"}).encode()).hexdigest()[:16]
