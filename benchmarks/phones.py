"""Which clips raise `phone` or `smoking`, with and without what the detector found.

standwatch extract CLIPS --out skeletons/ --config bridge.yaml
python -m benchmarks.phones skeletons/ --looped 'sign-*'
"""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import typer

from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.observations import Objects, Observations
from standwatch.risk.rules.distraction import DistractionSettings
from standwatch.risk.settings import RuleSettings, load_monitor
from standwatch.risk.skeleton_file import Recording


def looped_to(seconds: float, frames: list[Observations]) -> list[Observations]:
    lap = frames[-1].t + frames[1].t - frames[0].t
    laps = range(int(seconds / lap) + 1)
    return [replace(f, t=f.t + n * lap) for n in laps for f in frames if f.t + n * lap <= seconds]


def main(skeletons: Path, looped: str = "sign-*", seconds: float = 90) -> None:
    rules = RuleSettings(distraction=DistractionSettings(enabled=True, hand_to_mouth=True))
    with closing(load_monitor(rules, [], OpenVinoEngine)) as monitor:

        def alerts(frames: list[Observations]) -> str:
            events = [event for each in monitor.update(frames) for event in each.events]
            monitor.end(frames[0].camera)
            raised = (
                e for e in events if e.state == "raised" and e.kind in rules.distraction.KINDS
            )
            return ", ".join(f"{e.kind} {e.level} at {e.t:.1f} s" for e in raised) or "none"

        for path in sorted(skeletons.rglob("*.npz")):
            frames = list(Recording.load(path).replay(path.stem))
            frames = looped_to(seconds, frames) if path.match(looped) else frames
            bare = [replace(frame, objects=Objects.none()) for frame in frames]
            best = max(frame.objects.scores.max(initial=0) for frame in frames)
            typer.echo(
                f"{path.stem}, {frames[-1].t:.0f} s: {alerts(frames)}; skeleton only: "
                f"{alerts(bare)}; the detector's best score {best:.2f}"
            )


if __name__ == "__main__":
    typer.run(main)
