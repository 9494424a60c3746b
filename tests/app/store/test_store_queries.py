import csv
import os
import random
from collections import Counter
from dataclasses import replace

import pytest

from standwatch.app.store import store as store_module
from standwatch.app.store.database import StoreError
from standwatch.app.store.exporting import csv_lines, json_lines
from standwatch.app.store.incident import Filter, Incident
from standwatch.risk.events import Event
from tests.app.store.alerts import NOW, alert, cleared, finished

CAMERAS, KINDS, LEVELS = ("hall", "yard", "o'brien\"; --"), ("wave", "clap"), ("S1", "S2", "S3")


def fill(store, rng):
    """The incidents and the lines, each in the order of their storing."""
    incidents, lines = [], []
    with store.database.transaction():
        for t in rng.sample(range(1000), 150):  # the clock is all over the place
            raised = alert(t, *map(rng.choice, (CAMERAS, KINDS, LEVELS)))
            incidents.append(Incident(raised, verdict=rng.choice([None, "true", "false"])))
            store.add(raised, served=True)
            store.judge(raised.id, incidents[-1].verdict)
            lines.append(raised)
            earlier = incidents[index := rng.randrange(len(incidents))]
            if earlier.is_open:
                lines.append(cleared(earlier.raised))
                store.add(lines[-1])
                incidents[index] = replace(earlier, cleared=lines[-1])
            elif earlier.acknowledged_at is None:
                store.acknowledge(earlier.id, "ann", NOW)
                incidents[index] = replace(earlier, acknowledged_at=NOW, acknowledged_by="ann")
    return incidents, lines


def any_filter(rng):
    names = [tuple(rng.sample(each, rng.randrange(3))) for each in (CAMERAS, KINDS, LEVELS)]
    span = [rng.choice([None, NOW + rng.randrange(*part)]) for part in ((0, 500), (500, 1000))]
    verdict = rng.choice([None, None, "true", "false"])
    return Filter(*names, *span, verdict, rng.random() < 0.2, rng.random() < 0.2)


def matches(incident, wanted):
    raised = incident.raised
    return (
        raised.camera in (wanted.cameras or CAMERAS)
        and raised.kind in (wanted.kinds or KINDS)
        and raised.level in (wanted.levels or LEVELS)
        and (wanted.since or 0) <= raised.time < (wanted.until or 2 * NOW)
        and wanted.verdict in (None, incident.verdict)
        and (incident.is_open or not wanted.only_open)
        and (incident.acknowledged_at is None or not wanted.only_unacknowledged)
    )


def test_every_way_of_asking_agrees_with_a_plain_search(store, monkeypatch):
    monkeypatch.setattr(store_module, "_PAGE", 25)
    rng = random.Random(0)
    incidents, events = fill(store, rng)
    for wanted in [Filter(), *(any_filter(rng) for _ in range(60))]:
        expected = [each for each in incidents if matches(each, wanted)]
        paged = []
        while page := store.history(wanted, 20, paged[-1].id if paged else None):
            paged += page
        assert paged == expected[::-1]
        assert list(store.incidents(wanted)) == expected
        ids = {each.id for each in expected}
        assert list(json_lines(store, wanted)) == [
            f"{e.to_json()}\n" for e in events if e.id in ids
        ]
        assert sum(sum(part.values()) for part in store.tally(wanted, 7)) == len(expected)
        parts = [Counter() for _ in range(4)]
        whole = replace(wanted, since=NOW, until=NOW + 1000)
        for each in incidents:
            if matches(each, whole):
                parts[int(each.raised.t // 250)][each.raised.level] += 1
        assert store.tally(whole, 4) == parts
    assert store.names() == (sorted(CAMERAS), sorted(KINDS))
    assert store.unfinished() == [each for each in incidents if each.is_open or each.awaits_answer]


def test_an_empty_store_answers_with_nothing(store):
    assert store.tally(Filter(), 2) == [{}, {}]
    assert store.history(Filter(), 5, "gone") == []
    assert store.names() == ([], [])


def test_storing_twice_changes_nothing_and_only_serve_leaves_work(store):
    for _ in range(2):
        finished(store, alert(1, level="S3"), served=False)
    assert [Event.from_json(line).state for line in store.lines(Filter())] == ["raised", "cleared"]
    assert store.unfinished() == []


def test_a_name_that_is_not_utf8_is_kept_and_found(store):
    name = os.fsdecode(b"caf\xe9")
    store.add(raised := alert(1, name))
    store.acknowledge(raised.id, name, NOW)
    store.note(NOW, name)
    assert [each.raised for each in store.history(Filter(cameras=(name,)), 5)] == [raised]


def test_a_garbled_event_is_one_line(store):
    store.add(alert(1))
    with store.database.transaction() as sql:
        sql.execute("UPDATE incidents SET raised = substr(raised, 2)")
    with pytest.raises(StoreError, match="a stored event is damaged"):
        store.history(Filter(), 5)


def test_csv_has_a_row_an_incident_and_no_formulas(store):
    raised = finished(store, alert(1, camera='=HYPERLINK("x")\n;=1'))
    store.acknowledge(raised.id, "@ann", NOW + 3)
    store.judge(raised.id, "false")
    store.add(alert(2))
    first, second = csv.DictReader(csv_lines(store, Filter()))
    assert first["camera"] == '\'=HYPERLINK("x")\\n,=1'
    assert (first["acknowledged_by"], first["verdict"]) == ("'@ann", "false")
    assert first["acknowledged_at"] == "2027-01-15T08:00:03.000Z"
    assert (first["reason"], first["cleared_because"]) == (
        "'wave' for 1.0 s",
        "it stopped after 5 s",
    )
    assert second["cleared_at"] == second["verdict"] == ""
