"""What every route works with, and who is asking."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

import anyio
from fastapi import Depends, HTTPException, Request
from pydantic import BaseModel

from standwatch.app.dashboard.attempts import Attempts
from standwatch.app.dashboard.pictures import Pictures
from standwatch.app.dashboard.sessions import Sessions
from standwatch.app.dashboard.settings import DashboardSettings
from standwatch.app.delivery.dispatch import Dispatch
from standwatch.app.service.controls import Controls
from standwatch.app.store.database import StoreError
from standwatch.app.store.store import Store

ANYONE = "the dashboard"  # who acts where there is no login


class Body(BaseModel, extra="forbid", allow_inf_nan=False):
    """Of a request."""


@dataclass(frozen=True)
class Context:
    settings: DashboardSettings
    controls: Controls
    store: Store | None
    fleet: Dispatch
    pictures: Pictures
    sessions: Sessions
    cookie: str
    metrics_token: str | None
    attempts: Attempts = field(default_factory=Attempts)
    _lanes: dict[str, anyio.CapacityLimiter] = field(default_factory=dict)

    def stored(self) -> Store:
        if self.store is None:
            raise StoreError("the store could not be opened, so there is no history")
        return self.store

    def user(self, request: Request) -> str | None:
        if not self.settings.users:
            return ANYONE
        return self.sessions.user(request.cookies.get(self.cookie, ""))

    async def in_lane(self, lane: str, threads: int, work: Callable[..., Any], *given: Any) -> Any:
        """Do work on threads that nothing else can use up."""
        limiter = self._lanes.setdefault(lane, anyio.CapacityLimiter(threads))
        return await anyio.to_thread.run_sync(work, *given, limiter=limiter)


# These two are coroutines so that FastAPI needs no free thread for them.
async def _context(request: Request) -> Context:
    return request.app.state.context


Served = Annotated[Context, Depends(_context)]


async def signed_in(request: Request, context: Served) -> str:
    if (user := context.user(request)) is None:
        raise HTTPException(401, "sign in first")
    return user


User = Annotated[str, Depends(signed_in)]
