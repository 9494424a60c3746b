"""For machines that watch the box: `/health` and `/metrics`."""

import hmac

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from standwatch.app.dashboard.api.context import Context, Served
from standwatch.app.delivery import metrics

router = APIRouter()


@router.api_route("/health", methods=["GET", "HEAD"])
async def health(request: Request, context: Served) -> Response:
    problems = context.controls.status().problems
    details = {"problems": problems} if _may_read(request, context) else {}
    return JSONResponse({"healthy": not problems, **details}, 503 if problems else 200)


@router.get("/metrics")
async def prometheus(request: Request, context: Served) -> Response:
    if not _may_read(request, context):
        fix = "send dashboard.metrics_token as a bearer token"
        raise HTTPException(401, fix, {"WWW-Authenticate": "Bearer"})
    text = metrics.exposition(context.controls.status())
    return Response(text, media_type="text/plain; version=0.0.4")


def _may_read(request: Request, context: Context) -> bool:
    if not context.settings.users:
        return True
    token = context.metrics_token
    given = request.headers.get("authorization", "").encode("latin-1")
    return bool(token and hmac.compare_digest(given, f"Bearer {token}".encode()))
