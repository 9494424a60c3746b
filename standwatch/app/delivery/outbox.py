"""The copy on disk of what waits for each destination."""

import json
import logging
from collections.abc import Collection

from standwatch.app.delivery.message import Message
from standwatch.app.store.database import Database
from standwatch.app.store.incident import Incident
from standwatch.risk.events import Event

log = logging.getLogger(__name__)


class Outbox:
    """Every method may raise StoreError."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, destination: str, message: Message) -> None:
        incident = message.incident
        lines = [event and event.to_json() for event in (incident.raised, incident.cleared)]
        answer = incident.acknowledged_at, incident.acknowledged_by, incident.verdict
        stored = json.dumps([message.news, message.time, *lines, *answer])
        with self._database.transaction() as sql:
            sql.execute(
                "INSERT OR IGNORE INTO outbox (destination, id, message) VALUES (?, ?, ?)",
                (destination, message.id, stored),
            )

    def waiting(self, destination: str) -> list[Message]:
        """Oldest first."""
        query = "SELECT id, message FROM outbox WHERE destination = ? ORDER BY number"
        messages = []
        with self._database.reading() as sql:
            for name, stored in sql.execute(query, (destination,)):
                try:
                    news, time, raised, cleared, *answer = json.loads(stored)
                    events = Event.from_json(raised), cleared and Event.from_json(cleared)
                    messages.append(Message(news, Incident(*events, *answer), time))
                except (ValueError, LookupError, TypeError):
                    log.warning("%s: the queued message %s is damaged", destination, name)
        return messages

    def remove(self, destination: str, ids: Collection[str]) -> None:
        with self._database.transaction() as sql:
            rows = ((destination, name) for name in ids)
            sql.executemany("DELETE FROM outbox WHERE destination = ? AND id = ?", rows)

    def keep_only(self, destinations: Collection[str]) -> None:
        """Months later, what waited for a destination that was taken away would mislead it."""
        with self._database.transaction() as sql:
            counts = sql.execute("SELECT destination, count(*) FROM outbox GROUP BY 1").fetchall()
            for name, count in counts:
                if name not in destinations:
                    sql.execute("DELETE FROM outbox WHERE destination = ?", (name,))
                    log.warning("%s is no longer configured; dropped its %d messages", name, count)
