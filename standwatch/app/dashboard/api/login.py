"""Signing in and out."""

import math

from fastapi import APIRouter, BackgroundTasks, HTTPException, Request, Response
from pydantic import Field

from standwatch.app.dashboard import attempts, passwords
from standwatch.app.dashboard.api.context import Body, Context, Served, User

router = APIRouter(prefix="/api")
_COOKIE_S = 400 * 86400  # the most that browsers allow


class Login(Body):
    user: str
    password: str = Field(max_length=passwords.LONGEST)


@router.post("/login", status_code=204)
async def sign_in(
    login: Login, request: Request, response: Response, context: Served, later: BackgroundTasks
) -> None:
    stored = context.settings.users.get(login.user)
    mark = request.cookies.get(f"{context.cookie}-known", "")
    is_known = stored is not None and attempts.is_marked(mark, stored)
    who = mark if is_known else attempts.network_of(request.client.host if request.client else "")
    if wait_s := math.ceil(context.attempts.take(who)):
        raise HTTPException(429, f"too many tries; wait {wait_s} s", {"Retry-After": str(wait_s)})
    # One hash at a time, so that guessing cannot take the cameras' processor.
    lane = "known browsers" if is_known else "strangers"
    if not await context.in_lane(lane, 1, passwords.matches, login.password, stored) or not stored:
        raise HTTPException(401, "the name or the password is wrong")
    context.attempts.give_back(who)
    context.sessions.end(request.cookies.get(context.cookie, ""))
    _set_cookie(request, response, context, "", context.sessions.open(login.user))
    _set_cookie(request, response, context, "-known", attempts.browser_mark(stored))
    later.add_task(context.sessions.save)


@router.post("/renew", status_code=204)
def renew(request: Request, response: Response, context: Served, _: User) -> None:
    """An open page asks for this each hour, so that its cookie never runs out."""
    if context.settings.users:
        _set_cookie(request, response, context, "", request.cookies[context.cookie])
        context.sessions.save()


@router.post("/logout", status_code=204)
async def sign_out(request: Request, response: Response, context: Served, _: User) -> None:
    context.sessions.end(request.cookies.get(context.cookie, ""))
    _set_cookie(request, response, context, "", "")
    await context.in_lane("sessions", 1, context.sessions.save)


def _set_cookie(
    request: Request, response: Response, context: Context, suffix: str, value: str
) -> None:
    # A browser tells the scheme that it used, whatever a proxy has made of it.
    is_secure = request.headers.get("origin", request.url.scheme).startswith("https")
    response.set_cookie(
        context.cookie + suffix,
        value,
        max_age=_COOKIE_S if value else 0,
        path=None,  # which means this API, under whatever prefix a proxy gives it
        secure=is_secure,
        httponly=True,
        samesite="strict",
    )
