import csv

import pytest

from standwatch.app.outputs.report import Report
from standwatch.errors import UsageError
from standwatch.pipelines.analysed import Analysed
from standwatch.risk.activity import activity
from standwatch.risk.observations import Health
from tests.risk.stage import Figure, Stage, at_every_rate, frames

SITE = """
rules: {edge: {enabled: true}}
site: {zones: {'=SUM(A1)': {kind: controls, points: [[0, 0], [0.4, 0], [0.4, 1], [0, 1]]}}}
"""


@at_every_rate
def test_time_is_summed_by_zone_and_activity_and_no_name_is_a_formula(tmp_path, fps):
    stage, report = Stage(SITE), Report(tmp_path / "time.csv")
    both = Figure("walk", x=200), Figure("walk", x=300, track=2)
    scene = (4, *both), (6, Health.DARK), (2,), (3, Figure("squat", x=700, track=3))
    for seen, figures in frames([*scene, (5, Figure("run", x=700, track=3))], fps, "@deck,\n1"):
        stage.show(seen, figures)
        report.take(Analysed(seen, None, stage.assessments[-1]))
    report.save()
    with (tmp_path / "time.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["camera"] for row in rows} == {"'@deck,\\n1"}
    seconds = {(r["zone"], r["category"], r["activity"]): float(r["seconds"]) for r in rows}
    expected = {
        ("'=SUM(A1)", "common", "walk"): 8,
        ("", "unknown", "camera_blind"): 6,
        ("", "awkward", "squat"): 3,
        ("", "unsafe", "running"): 5,
    }
    assert seconds == pytest.approx(expected, abs=0.45)


def test_a_users_network_of_the_four_categories_decides():
    stage = Stage(SITE)
    stage.play((1, Figure("walk")))
    reading = stage.assessments[-1].readings[1]
    reading.scores["own 0"] = {"awkward": 0.1, "common": 0.2, "production": 0.6, "unsafe": 0.1}
    assert activity(reading) == ("production", "walk")


def test_a_report_that_cannot_be_written_is_refused_at_the_start(tmp_path):
    (tmp_path / "taken.csv").mkdir()
    with pytest.raises(UsageError, match="cannot write"):
        Report(tmp_path / "taken.csv")
