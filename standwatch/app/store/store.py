"""Events, and what people did about them."""

import json
from pathlib import Path
from typing import Any

from standwatch.app.store.database import Database
from standwatch.app.store.incident import Filter, Incident, Verdict
from standwatch.app.store.media import Media
from standwatch.risk.events import Event

_INCIDENTS = "SELECT raised, cleared, acknowledged_at, acknowledged_by, verdict FROM incidents"


class Store:
    """Every method may raise StoreError. Writing the same thing again changes nothing."""

    def __init__(self, folder: Path) -> None:
        self.database, self.media = Database(folder), Media(folder)

    def close(self) -> None:
        self.database.close()

    def add(self, event: Event, served: bool = False) -> None:
        with self.database.transaction() as sql:
            if event.state == "raised":
                facts = event.id, event.camera, event.kind, event.level, event.time, served
                sql.execute(
                    "INSERT OR IGNORE INTO incidents"
                    " (id, camera, kind, level, time, served, raised) VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (*facts, event.to_json()),
                )
            else:
                sql.execute(
                    "UPDATE incidents SET cleared = ? WHERE id = ? AND cleared IS NULL",
                    (event.to_json(), event.id),
                )
            sql.execute(
                "INSERT OR IGNORE INTO events (incident, state)"
                " SELECT number, ? FROM incidents WHERE id = ?",
                (event.state, event.id),
            )

    def acknowledge(self, incident: str, by: str, time: float) -> None:
        with self.database.transaction() as sql:
            sql.execute(
                "UPDATE incidents SET acknowledged_at = ?, acknowledged_by = ?"
                " WHERE id = ? AND acknowledged_at IS NULL",
                (time, by, incident),
            )

    def judge(self, incident: str, verdict: Verdict | None) -> None:
        with self.database.transaction() as sql:
            sql.execute("UPDATE incidents SET verdict = ? WHERE id = ?", (verdict, incident))

    def incident(self, incident: str) -> Incident | None:
        return next(iter(self._incidents("WHERE id = ?", incident)), None)

    def unfinished(self) -> list[Incident]:
        """Those of `serve` that are open or await an answer, oldest first."""
        unanswered = "level = 'S3' AND acknowledged_at IS NULL"
        return self._incidents(f"WHERE served AND (cleared IS NULL OR {unanswered})")

    def history(self, wanted: Filter, limit: int, after: str | None = None) -> list[Incident]:
        """Newest first. `after` is the id that ended the page before."""
        raise NotImplementedError

    def tally(self, wanted: Filter, buckets: int) -> list[dict[str, int]]:
        """For each equal part of `wanted.since` to `wanted.until`, how many of each level."""
        raise NotImplementedError

    def names(self) -> tuple[list[str], list[str]]:
        """The cameras and the kinds that have incidents."""
        raise NotImplementedError

    def note(self, time: float, text: str) -> None:
        """Add to the journal: starts, arming, changed zones."""
        with self.database.transaction() as sql:
            sql.execute("INSERT INTO journal (time, text) VALUES (?, ?)", (time, text))

    def journal(self, limit: int) -> list[tuple[float, str]]:
        """Newest first."""
        with self.database.reading() as sql:
            query = "SELECT time, text FROM journal ORDER BY number DESC LIMIT ?"
            return sql.execute(query, (limit,)).fetchall()

    def remember(self, name: str, value: Any) -> None:
        """Keep some JSON through a restart."""
        with self.database.transaction() as sql:
            sql.execute("REPLACE INTO memos VALUES (?, ?)", (name, json.dumps(value)))

    def recall(self, name: str) -> Any:
        with self.database.reading() as sql:
            row = sql.execute("SELECT value FROM memos WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def _incidents(self, clauses: str, *values: object) -> list[Incident]:
        with self.database.reading() as sql:
            rows = sql.execute(f"{_INCIDENTS} {clauses}", values).fetchall()
        return [
            Incident(Event.from_json(raised), cleared and Event.from_json(cleared), *answer)
            for raised, cleared, *answer in rows
        ]
