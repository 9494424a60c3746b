"""Events, and what people did about them."""

import json
import math
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

from standwatch.app.store.database import Database, StoreError
from standwatch.app.store.incident import Filter, Incident, Verdict
from standwatch.app.store.matching import matching, storable
from standwatch.app.store.media import Media
from standwatch.risk.events import Event, Level

_COLUMNS = "raised, cleared, acknowledged_at, acknowledged_by, verdict"
# Naming the index makes each plan the same on every SQLite, with no statistics to keep fresh.
_IN_ORDER = "incidents INDEXED BY incidents_in_order"
_BY_LEVEL = "incidents INDEXED BY incidents_by_level WHERE level = ?"
_LEVELS = get_args(Level)
_PAGE = 1000


class Store:
    """Every method may raise StoreError. Writing the same thing again changes nothing."""

    def __init__(self, folder: Path) -> None:
        self.database, self.media = Database(folder), Media(folder)

    def close(self) -> None:
        self.database.close()

    def add(self, event: Event, served: bool = False) -> None:
        with self.database.transaction() as sql:
            if event.state == "raised":
                sort = storable(event.camera), event.kind, event.level
                sql.execute(
                    "INSERT OR IGNORE INTO sorts (camera, kind, level) VALUES (?, ?, ?)", sort
                )
                sql.execute(
                    "INSERT OR IGNORE INTO incidents (id, time, served, raised, sort, level)"
                    " SELECT ?, ?, ?, ?, number, level FROM sorts"
                    " WHERE camera = ? AND kind = ? AND level = ?",
                    (event.id, event.time, served, event.to_json(), *sort),
                )
            else:
                sql.execute(
                    "UPDATE incidents SET cleared = ?, open = FALSE WHERE id = ? AND open",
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
                (time, storable(by), incident),
            )

    def judge(self, incident: str, verdict: Verdict | None) -> None:
        with self.database.transaction() as sql:
            sql.execute("UPDATE incidents SET verdict = ? WHERE id = ?", (verdict, incident))

    def incident(self, incident: str) -> Incident | None:
        return next(iter(self._incidents("WHERE id = ?", storable(incident))), None)

    def unfinished(self) -> list[Incident]:
        """Those of `serve` that are open or await an answer, oldest first."""
        return self._incidents(
            "INDEXED BY incidents_pending WHERE pending AND served ORDER BY number"
        )

    def history(self, wanted: Filter, limit: int, after: str | None = None) -> list[Incident]:
        """Newest first. `after` is the id that ended the page before.

        The newest is the last one stored, whatever the clock said then.
        """
        condition, values = matching(wanted)
        if after is not None:
            condition += " AND number < (SELECT number FROM incidents WHERE id = ?)"
            values.append(after)
        page = f"SELECT number FROM {_IN_ORDER} WHERE {condition} ORDER BY number DESC LIMIT ?"
        return self._incidents(f"WHERE number IN ({page}) ORDER BY number DESC", *values, limit)

    def tally(self, wanted: Filter, buckets: int) -> list[dict[str, int]]:
        """For each equal part of `wanted.since` to `wanted.until`, how many of each level.

        Levels with none are left out. An end that is not given is that of the stored incidents.
        """
        condition, values = matching(replace(wanted, since=None, until=None, levels=()))
        count = f"SELECT count(*) FROM {_BY_LEVEL} AND time >= ? AND time < ? AND {condition}"
        levels = [level for level in _LEVELS if level in (wanted.levels or _LEVELS)]
        with self.database.reading() as sql:
            first, last = _span(sql)
            since = first if wanted.since is None else wanted.since
            until = last if wanted.until is None else wanted.until
            edges = [since + (until - since) * part / buckets for part in range(buckets)]
            return [
                {
                    level: found
                    for level in levels
                    if (found := sql.execute(count, (level, *part, *values)).fetchone()[0])
                }
                for part in pairwise([*edges, until])
            ]

    def names(self) -> tuple[list[str], list[str]]:
        """The cameras and the kinds that have incidents."""
        with self.database.reading() as sql:
            rows = sql.execute("SELECT camera, kind FROM sorts WHERE incidents").fetchall()
        return sorted({camera for camera, _ in rows}), sorted({kind for _, kind in rows})

    def incidents(self, wanted: Filter) -> Iterator[Incident]:
        """All that match, oldest first."""
        condition, values = matching(wanted)
        query = f"SELECT number, {_COLUMNS} FROM {_IN_ORDER} WHERE {condition} AND number"
        return (self._incident(*row) for row in self._paged(query, values))

    def lines(self, wanted: Filter) -> Iterator[str]:
        """The events of the incidents that match, as and when they were written."""
        condition, values = matching(wanted)
        query = (
            "SELECT events.number, iif(state = 'raised', raised, cleared) FROM events"
            f" CROSS JOIN {_IN_ORDER} ON incidents.number = incident"
            f" WHERE {condition} AND events.number"
        )
        return (line for (line,) in self._paged(query, values))

    def note(self, time: float, text: str) -> None:
        """Add to the journal: starts, arming, changed zones."""
        with self.database.transaction() as sql:
            sql.execute("INSERT INTO journal (time, text) VALUES (?, ?)", (time, storable(text)))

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
            rows = sql.execute(f"SELECT {_COLUMNS} FROM incidents {clauses}", values).fetchall()
        return [self._incident(*row) for row in rows]

    def _paged(self, query: str, values: list[object]) -> Iterator[list[Any]]:
        """`query` begins and ends with the column that orders it.

        Nothing is held between pages, so a stalled download cannot make the write-ahead log grow.
        """
        last = 0
        while True:
            with self.database.reading() as sql:
                page = f"{query} > ? ORDER BY 1 LIMIT {_PAGE}"
                rows = sql.execute(page, (*values, last)).fetchall()
            yield from (row[1:] for row in rows)
            if len(rows) < _PAGE:
                return
            last = rows[-1][0]

    def _incident(self, raised: str, cleared: str | None, *answer: Any) -> Incident:
        try:
            ended = Event.from_json(cleared) if cleared else None
            return Incident(Event.from_json(raised), ended, *answer)
        except (ValueError, KeyError) as error:  # SQLite checks its pages, not what they hold
            problem = "a stored event is damaged; restore the file from a backup"
            raise StoreError(f"{self.database.path}: {problem}") from error


def _span(sql: sqlite3.Connection) -> tuple[float, float]:
    """From the earliest incident to just after the latest."""
    ends = [
        time
        for level in _LEVELS
        for end in ("min", "max")
        for (time,) in sql.execute(f"SELECT {end}(time) FROM {_BY_LEVEL}", (level,))
        if time is not None
    ]
    return min(ends, default=0), math.nextafter(max(ends, default=0), math.inf)
