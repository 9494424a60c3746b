"""What becomes of messages when a destination or the disk fails."""

import time

import pytest

from standwatch.app.config import Config
from standwatch.app.delivery import courier
from standwatch.app.delivery.dispatch import Dispatch
from standwatch.app.store.database import StoreError
from tests.app.delivery.parts import Receiver, Service, acknowledged, cleared, raised, reminder
from tests.broker import eventually


@pytest.mark.parametrize("code", [307, 401, 403, 408, 429, 500, 503])
def test_a_destination_that_fails_loses_nothing(serve, receiver, code):
    receiver.answer = lambda *_: code
    box, messages = serve(webhooks=receiver.hook()), [raised(), raised()]
    box.announce(*messages)
    eventually(lambda: len(receiver.requests) > 1 and str(code) in box.destination.problem)
    assert box.rows() == box.destination.queued == 2
    receiver.answer = lambda *_: 200
    eventually(lambda: box.rows() == 0)
    assert sorted(receiver.ids()) == sorted(each.id for each in messages)
    assert {path for path, *_ in receiver.requests} == {"/hook"}
    assert (box.destination.problem, box.destination.delivered) == (None, 2)


def test_after_a_restart_emergencies_go_first_and_finished_alerts_are_late(serve, receiver):
    receiver.answer = lambda *_: 503
    box = serve(webhooks=receiver.hook())
    phone, over, asleep, fall = raised("S1"), raised("S3"), raised("S2"), raised("S3")
    answer = acknowledged(cleared(over))
    box.announce(phone, cleared(phone), over, cleared(over), asleep, answer, fall)
    box.announce(reminder(fall, 1))
    box.dispatch.close()
    with Receiver() as mended:
        again = serve(webhooks=mended.hook())
        eventually(lambda: again.rows() == 0)
    expected = [fall, over, cleared(over), answer, asleep, phone, cleared(phone)]
    assert mended.ids() == [each.id for each in expected]
    assert [body["late"] for body in mended.taken] == [False, True, True, True, False, True, True]
    assert mended.taken[3]["acknowledgement"] == {"by": "Åse", "time": "2027-01-15T08:00:06.000Z"}


def test_a_rejected_message_is_dropped_and_blocks_nothing(serve, receiver):
    receiver.answer = lambda body, _: 422 if body["news"] == "raised" else 200
    box, fall = serve(webhooks=receiver.hook()), raised()
    box.announce(fall, cleared(fall))
    eventually(lambda: box.rows() == 0)
    assert receiver.ids() == [cleared(fall).id]
    assert (len(receiver.requests), box.destination.given_up) == (2, 1)


def test_a_message_that_keeps_failing_is_passed_and_at_last_given_up(serve, receiver, monkeypatch):
    poison, others = raised("S3"), [raised("S1") for _ in range(5)]
    receiver.answer = lambda body, _: 500 if body["message_id"] == poison.id else 200
    box = serve(webhooks=receiver.hook())
    box.announce(poison, cleared(poison), *others)
    eventually(lambda: box.rows() == 2)
    assert sorted(receiver.ids()) == sorted(each.id for each in others)

    monkeypatch.setattr(courier, "_HOPELESS_AFTER", 2)
    monkeypatch.setattr(courier, "_HOPELESS_AFTER_S", 0)
    eventually(lambda: box.announce(raised("S1")) or cleared(poison).id in receiver.ids())
    assert box.destination.given_up == 1


def test_one_destination_that_is_down_delays_no_other_and_stays_bounded(serve, receiver):
    with Receiver() as down:
        down.answer = lambda *_: 503
        box = serve(webhooks={"down": down.hook(queue=10)["hook"], **receiver.hook()})
        box.announce(fall := raised(), *(raised("S1") for _ in range(30)))
        eventually(lambda: len(receiver.taken) == 31 and box.rows() == 10)
        assert (box.destination.queued, box.destination.given_up) == (10, 21)
        down.answer = lambda *_: 200
        box.announce(raised("S1"))
        eventually(lambda: fall.id in down.ids())


def test_a_message_goes_only_once_it_is_sent_and_is_undone_with_its_event(serve, receiver):
    box = serve(webhooks=receiver.hook())
    with pytest.raises(KeyError), box.database.transaction():
        box.dispatch.keep(raised())
        raise KeyError
    assert box.rows() == 0
    box.dispatch.keep(raised())
    box.announce(fall := raised())
    eventually(lambda: box.rows() == 1)
    assert receiver.ids() == [fall.id]


def test_a_disk_that_cannot_be_written_stops_and_repeats_nothing(serve, receiver, monkeypatch):
    monkeypatch.setattr(courier, "LONGEST_PAUSE_S", 0.1)
    box, before, after = serve(webhooks=receiver.hook()), raised(), raised()
    with box.database.transaction() as sql:
        box.dispatch.keep(before)
    sql.execute("PRAGMA query_only = ON")
    with pytest.raises(StoreError):
        box.dispatch.keep(after)
    box.dispatch.send(before, True)
    box.dispatch.send(after, False)
    eventually(lambda: box.destination.queued == 0)
    time.sleep(0.5)  # for a repeat to show
    assert box.rows() == 1
    sql.execute("PRAGMA query_only = OFF")
    eventually(lambda: box.rows() == 0)
    assert receiver.ids() == [before.id, after.id]


def test_without_a_store_messages_still_go(receiver):
    dispatch, fall = Dispatch(Config(webhooks=receiver.hook()), None, Service("box")), raised()
    dispatch.start()
    dispatch.keep(fall)
    dispatch.send(fall, False)
    assert eventually(receiver.ids) == [fall.id]
    dispatch.close()


def test_a_damaged_row_and_a_removed_destination_hold_up_nothing(serve, receiver):
    box, fall = serve(webhooks=receiver.hook()), raised()
    box.dispatch.close()
    with box.database.transaction() as sql:
        rows = [("webhook hook", "[1"), ("webhook gone", "[]")]
        sql.executemany("INSERT INTO outbox (destination, id, message) VALUES (?, 'x', ?)", rows)
        box.dispatch.keep(fall)
    again = serve(webhooks=receiver.hook())
    eventually(lambda: again.rows() == 1)
    assert receiver.ids() == [fall.id]
