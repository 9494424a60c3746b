"""Small archives of skeleton files, and a way to compare runs over them."""

import os
from pathlib import Path

from standwatch.risk.observations import Health
from standwatch.risk.skeleton_file import Header, Recording
from tests.risk.stage import SIZE, Figure, frames
from tests.running import events_in

# The officer leaves one camera's view at 3 s and the other's at 12 s.
SPACE = """
rules: {unattended: {enabled: true, after_s: 4}}
site: {spaces: {wheelhouse: [port, starboard]}}
"""


def record(path, *stretches):
    path.parent.mkdir(parents=True, exist_ok=True)
    seen = [observations for observations, _ in frames(stretches, 5)]
    Recording.of_observations(Header(size=SIZE), seen).save(path)


def archive_in(folder):
    """Each job in it raises an alert, and two of its files have the same stem."""
    for name in ("a", "b", "monday/c", "tuesday/c"):
        record(folder / f"{name}.npz", (3, Figure()), (15, Health.DARK), (3, Figure()))
    record(folder / "port.npz", (3, Figure()), (20,))
    record(folder / "starboard.npz", (12, Figure()), (11,))
    (folder / "site.yaml").write_text(SPACE)
    return [folder, "--config", folder / "site.yaml"]


def story(path):
    """Each camera's events in order, without the wall clock, and with incidents numbered."""
    events = sorted(events_in(path), key=lambda event: event["camera"])
    ids = list(dict.fromkeys(event["id"] for event in events))
    return [{**event, "time": None, "id": ids.index(event["id"])} for event in events]


def hooked(log, fatal):
    """An environment in which a process dies if it loads the skeleton file named `fatal`."""
    hooks = f"{Path(__file__).with_name('hooks')}:{os.environ.get('PYTHONPATH', '')}".rstrip(":")
    return {**os.environ, "PYTHONPATH": hooks, "OPENED_LOG": str(log), "FATAL_FILE": fatal}
