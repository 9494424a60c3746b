"""A limit on connections, which could use up the files that the whole service may open."""

import asyncio
import time
from collections import defaultdict
from typing import cast

from uvicorn.protocols.http.h11_impl import H11Protocol

from standwatch.app.dashboard.attempts import network_of

MOST_CONNECTIONS = 300


class LimitedConnection(H11Protocol):
    """Whoever has the most loses their oldest. Refusing the newest would lock everyone out."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._opened, self._network = time.monotonic(), network_of((self.client or [""])[0])
        if len(self.connections) <= MOST_CONNECTIONS:
            return
        by_network = defaultdict(list)
        for connection in cast(set[LimitedConnection], self.connections):
            by_network[connection._network].append(connection)
        most = max(by_network.values(), key=len)
        oldest = min(most, key=lambda each: each._opened)
        self.connections.remove(oldest)
        oldest.transport.abort()

    def shutdown(self) -> None:
        """At once: a paused clip would never be read to its end."""
        self.transport.abort()
