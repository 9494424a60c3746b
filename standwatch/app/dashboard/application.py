"""The routes put together, behind the guard and the login."""

from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from standwatch.app.dashboard.api import history, live, login, monitoring, zones
from standwatch.app.dashboard.api.context import Context, signed_in
from standwatch.app.dashboard.guard import Guard
from standwatch.errors import StandwatchError, UsageError

LARGEST_REQUEST = 1_000_000


def application(context: Context) -> ASGIApp:
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers={StandwatchError: _failed, RequestValidationError: _malformed},
    )
    app.state.context = context
    app.include_router(login.router)
    app.include_router(monitoring.router)
    for subject in live, history, zones:
        app.include_router(subject.router, dependencies=[Depends(signed_in)])
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "web", html=True))
    return Guard(RequestBodyLimitMiddleware(app, LARGEST_REQUEST), context.settings)


async def _failed(_: Request, error: StandwatchError) -> Response:
    return JSONResponse({"detail": str(error)}, 400 if isinstance(error, UsageError) else 503)


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    """One line, without FastAPI's copy of the request, which may hold a password."""
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"][1:] or first["loc"]))
    return JSONResponse({"detail": f"{where}: {first['msg']}"}, 400)
