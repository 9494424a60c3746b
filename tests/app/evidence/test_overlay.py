from standwatch.app.overlay import captions, persons
from standwatch.app.service.status import PersonStatus
from standwatch.risk.monitor import Assessment
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.fatigue_state import FATIGUE
from standwatch.risk.rules.rule import BODY
from tests.app.evidence.footage import alert_at, staged


def test_each_person_has_a_state_and_what_they_are_doing():
    seen = staged(0).observations
    readings = {person: Reading(person, *[seen.people.boxes[0]] * 2, 0, {}) for person in (2, 3)}
    readings[2].scores[BODY] = {"lying": 0.9}
    readings[3].scores.update({BODY: {"upright": 0.9}, FATIGUE: {"eyes_read": 0}})
    assessment = Assessment([1, 2, 3, 4], readings, [], (alert_at(seen, "person_down", 1),))

    assert persons(assessment) == [
        PersonStatus(1, "S3", "person down"),
        PersonStatus(2, "S0", "lying"),
        PersonStatus(3, "unknown", "upright"),
        PersonStatus(4, "S0", ""),
    ]
    texts = [caption.text for caption in captions(assessment)]
    assert texts == ["1 person down", "2 lying", "3 upright unknown", "4"]
