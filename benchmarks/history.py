"""How long the dashboard's questions take with a million stored events."""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx

from standwatch.app.dashboard.server import Dashboard
from standwatch.app.dashboard.settings import DashboardSettings
from standwatch.app.store.incident import Filter
from standwatch.app.store.retention import Retention
from standwatch.app.store.settings import StoreSettings
from standwatch.app.store.store import Store
from standwatch.risk.events import Event, Instant

CAMERAS = tuple(f"camera-{number}" for number in range(16))
KINDS = {"phone": "S1", "drowsy": "S1", "danger_sign": "S1", "smoking": "S1", "asleep": "S2"}
KINDS |= {"edge_risk": "S2", "unattended": "S2", "fall": "S3", "fight": "S3"}
BEGAN, WEEKS, WEEK_S = 1_800_000_000, 52, 7 * 86400
SPAN_S = WEEKS * WEEK_S
PAGE, BUCKETS = 50, 96


def fill(store: Store, incidents: int) -> None:
    """A week is stored as `serve` would, and then copied, which saves minutes.

    One incident a week stays open, and one in twenty has a verdict.
    """
    rng, weekly = random.Random(0), incidents // WEEKS + 2
    with store.database.transaction() as sql:
        sql.execute("PRAGMA cache_size = -500000")
        for index in range(weekly):
            t, kind = WEEK_S * index / weekly, rng.choice([*KINDS])
            at, why = Instant(rng.choice(CAMERAS), t, BEGAN + t), {"action": kind, "for_s": 2.0}
            raised = Event.raised(at, 1, kind, KINDS[kind], rng.random(), why)
            store.add(raised, served=True)
            if index:
                store.add(raised.cleared(Instant(at.camera, t + 9, at.time + 9), "it stopped"))
            is_marked = rng.random() < 0.05
            if is_marked or raised.level == "S3":
                store.acknowledge(raised.id, "guard", at.time + 5)
            if is_marked:
                store.judge(raised.id, rng.choice(["true", "false"]))
        same = "sort, level, served, open, acknowledged_at, acknowledged_by, verdict, cleared"
        for week in range(1, WEEKS):
            name = f"id || '{week}'"
            sql.execute(
                f"INSERT INTO incidents (id, time, raised, {same})"
                f" SELECT {name}, time + ?, replace(raised, id, {name}), {same}"
                " FROM incidents WHERE number <= ? ORDER BY number",
                (week * WEEK_S, weekly),
            )
            sql.execute(
                "INSERT INTO events (incident, state)"
                " SELECT incident + ?, state FROM events WHERE incident <= ?",
                (week * weekly, weekly),
            )


def filters() -> list[Filter]:
    """Many match nothing, such as an emergency of level S1, or a verdict that nobody gave."""
    names = [
        ((), (), ()),
        (CAMERAS[:1], ("fall",), ()),
        (CAMERAS[1:], tuple(KINDS)[1:], ("S1", "S2", "S3")),
        (("no such camera",), (), ()),
        (CAMERAS[1:], ("fall", "fight"), ("S1",)),
        ((), (), ("S3",)),
    ]
    spans = [(BEGAN, BEGAN + SPAN_S), (BEGAN, BEGAN + 3600)]
    states = [(None, False, False), ("false", False, False), (None, True, False)]
    states += [(None, False, True), ("true", False, True)]
    return [Filter(*a, *b, *c) for a, b, c in itertools.product(names, spans, states)]


def query_of(wanted: Filter, **more: object) -> dict:
    only = "open" if wanted.only_open else "unacknowledged" if wanted.only_unacknowledged else None
    query = {"camera": wanted.cameras, "kind": wanted.kinds, "level": wanted.levels, "only": only}
    query |= {"since": wanted.since, "until": wanted.until, "verdict": wanted.verdict, **more}
    return {key: value for key, value in query.items() if value}


def report(title: str, calls: Iterable[Callable[[], object]]) -> None:
    """CPU time is the whole process's. It leaves out waiting for a core on a busy machine."""
    walls, cpus = [], []
    for call in calls:
        wall, cpu = time.perf_counter(), time.process_time()
        call()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    figures = statistics.median(walls), max(walls), max(cpus)
    print(
        f"| {title} | {len(walls)} | {' | '.join(f'{each:.1f}' for each in figures)} |", flush=True
    )


def measure(store: Store, client: httpx.Client) -> None:
    def get(path: str, query: dict | None = None) -> None:
        client.get(f"api/{path}", params=query).raise_for_status()

    (deep,) = store.history(Filter(until=BEGAN + SPAN_S / 10), 1)
    pages = list(itertools.product(filters(), [None, deep.id]))
    print("| Question | Asked | Median, ms | Worst, ms | Worst, CPU ms |\n|---|---|---|---|---|")
    report("history", (partial(store.history, each, PAGE, after) for each, after in pages))
    report("tally", (partial(store.tally, each, BUCKETS) for each in [Filter(), *filters()]))
    report("names", [store.names] * 5)
    report("unfinished", [store.unfinished] * 5)
    report("GET history", (partial(get, "history", query_of(f, after=a)) for f, a in pages))
    timelines = (query_of(each, buckets=BUCKETS) for each in filters())
    report("GET timeline", (partial(get, "timeline", query) for query in timelines))
    report("GET names", [partial(get, "names")] * 5)
    retention = Retention(store, StoreSettings(keep_days=1e5, min_free_gb=0))
    retention.sweep()
    report("a sweep with nothing due", [retention.sweep] * 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--store", type=Path, help="keep it here, and later only ask")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:  # noqa: SIM117
        with closing(Store(given.store or Path(scratch))) as store:
            if not store.history(Filter(), 1):
                fill(store, given.events // 2)
            print(f"The database has {store.database.size() / 1e6:.0f} MB.")
            # History needs neither cameras nor other boxes.
            dashboard = Dashboard(DashboardSettings(listen="127.0.0.1:0"), None, store, None)
            with (
                closing(dashboard),
                httpx.Client(base_url=dashboard.url, trust_env=False) as client,
            ):
                dashboard.start()
                client.get("api/names")
                measure(store, client)


if __name__ == "__main__":
    main()
