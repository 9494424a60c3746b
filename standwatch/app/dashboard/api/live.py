"""How things are now, and answering them. None of it needs the store."""

import json
import secrets
import time

from fastapi import APIRouter, HTTPException, Response
from pydantic import Field

from standwatch.app.dashboard import describing
from standwatch.app.dashboard.api.context import Body, Served, User
from standwatch.app.dashboard.pictures import MOST_CAMERAS
from standwatch.app.service.status import STUCK
from standwatch.app.store.incident import Verdict

router = APIRouter(prefix="/api")
_ANSWERS = "answers", 16


class Acknowledgement(Body):
    id: str
    box: str | None = None  # if it is another's


class Judgement(Body):
    id: str
    verdict: Verdict | None


class Switch(Body):
    name: str
    armed: bool


class Viewing(Body):
    cameras: list[tuple[str, str]] = Field(max_length=MOST_CAMERAS)  # each with its last tag
    overlay: bool = True


@router.get("/status")
async def status(context: Served, user: User) -> Response:
    ours = context.controls.status()
    if STUCK in ours.problems:  # to the page, that is as loud as a server that is gone
        raise HTTPException(503, STUCK)
    shown = describing.of_status(ours) | {
        "boxes": [describing.of_box(box) for box in context.fleet.boxes()],
        "now": time.time(),
        "user": user if context.settings.users else None,
    }
    return Response(json.dumps(shown), media_type="application/json")


@router.post("/acknowledge", status_code=204)
async def acknowledge(asked: Acknowledgement, context: Served, user: User) -> None:
    if asked.box is None:
        await context.in_lane(*_ANSWERS, context.controls.acknowledge, asked.id, user)
    else:
        ask = context.fleet.acknowledge_elsewhere
        await context.in_lane(*_ANSWERS, ask, asked.box, asked.id, user)


@router.post("/verdict", status_code=204)
async def judge(asked: Judgement, context: Served, user: User) -> None:
    await context.in_lane(*_ANSWERS, context.controls.judge, asked.id, asked.verdict, user)


@router.post("/arming", status_code=204)
async def arm(asked: Switch, context: Served, user: User) -> None:
    await context.in_lane(*_ANSWERS, context.controls.arm, asked.name, asked.armed, user)


@router.post("/pictures")
async def pictures(asked: Viewing, context: Served) -> Response:
    """Form data, which browsers can parse.

    A file's field is its camera's place in the request, and its name is its tag and its age.
    """
    known = {camera.name for camera in context.controls.status().cameras}
    seen = {camera: tag for camera, tag in asked.cameras if camera in known}
    fresh = await context.pictures.after(seen, asked.overlay)
    if not fresh:
        return Response(status_code=204)
    boundary, body = secrets.token_hex(16), bytearray()
    for place, (camera, _) in enumerate(asked.cameras):
        if picture := fresh.pop(camera, None):
            names = f'name="{place}"; filename="{picture.tag} {picture.age_s:.3f}"'
            head = f"Content-Disposition: form-data; {names}\r\nContent-Type: image/jpeg"
            body += f"--{boundary}\r\n{head}\r\n\r\n".encode() + picture.jpeg + b"\r\n"
    body += f"--{boundary}--\r\n".encode()
    return Response(bytes(body), media_type=f"multipart/form-data; boundary={boundary}")
