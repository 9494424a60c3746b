from hypothesis import given
from hypothesis import strategies as st

from standwatch.app.delivery.backlog import Backlog
from tests.app.delivery.parts import acknowledged, cleared, raised, reminder


def order(backlog):
    return [message for story in backlog for message in story.messages]


def filled(limit, *messages):
    backlog = Backlog(limit)
    return backlog, [shed for message in messages for shed in backlog.add(message, 0)]


def test_a_full_queue_sheds_finished_warnings_first_and_open_emergencies_last():
    fall, phone, asleep, fight = raised("S3"), raised("S1"), raised("S2"), raised("S3")
    flood = [raised("S3") for _ in range(6)]
    backlog, shed = filled(6, fall, fight, cleared(fight), phone, asleep, cleared(asleep), *flood)
    assert shed == [asleep, cleared(asleep), phone, fight, cleared(fight), fall]
    assert order(backlog) == flood


def test_only_a_reminder_that_is_still_news_waits():
    fall = raised()
    assert order(filled(9, fall, reminder(fall, 1))[0]) == [fall]
    assert order(filled(9, reminder(fall, 1), reminder(fall, 2))[0]) == [reminder(fall, 2)]
    answer = acknowledged(fall)
    assert order(filled(9, reminder(fall, 1), answer, reminder(fall, 2))[0]) == [answer]


@given(st.lists(st.tuples(st.integers(0, 8), st.booleans()), max_size=60), st.integers(3, 30))
def test_each_message_is_waiting_sent_or_shed_and_goes_in_its_incidents_order(steps, limit):
    starts = [raised(level) for level in ("S1", "S2", "S3") * 3]
    stories = [[each, cleared(each), acknowledged(cleared(each))] for each in starts]
    backlog, added, sent, shed = Backlog(limit), [], [], []
    for number, sends in steps:
        if stories[number]:
            added.append(stories[number].pop(0))
            shed += backlog.add(added[-1], 0)
        if sends and backlog:
            sent.append(order(backlog)[0])
            assert backlog.remove(sent[-1])
        assert len(backlog) == len(order(backlog)) <= limit
    going = sent + order(backlog)
    assert sorted(each.id for each in going + shed) == sorted(each.id for each in added)
    for start in starts:
        times = [each.time for each in going if each.incident.id == start.incident.id]
        assert times == sorted(times)
