"""How many generated half-minutes of a call, and of a hand that only rests, raise `phone`.

No phone is detected in them, so this is the skeleton's word alone.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.settings import RuleSettings, load_monitor
from standwatch.risk.skeleton_file import Recording
from standwatch.training.motion import footwork
from standwatch.training.motion.script import Script
from standwatch.training.synthetic.action_recordings import action_recordings

HANDWORK = ("phone_call", "chin_on_hand", "clutch_neck", "clutch_head")
SECONDS, VIEWS = 30, 2
RULES = RuleSettings(distraction={"enabled": True, "hand_to_mouth": True})


def recordings(handwork: str, seed: int) -> Iterator[Recording]:
    script = Script([seed, 8])
    script.begin(script.pick("stand", *footwork.CHAIRS))
    script.perform(handwork, SECONDS)
    motion = script.motion(handwork, f"officer-{seed}")
    return action_recordings(motion, VIEWS, np.random.default_rng([seed, 9]), {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=40, help="for each kind of handwork")
    parser.add_argument("--first-seed", type=int, default=0, help="develop on 1000 and up")
    options = parser.parse_args()
    print("| Handwork | Close, mostly from the front | From anywhere in the room |\n|---|---|---|")
    with closing(load_monitor(RULES, [], OpenVinoEngine)) as monitor:
        for handwork in HANDWORK:
            raised = defaultdict(list)
            for seed in range(options.first_seed, options.first_seed + options.people):
                for recording in recordings(handwork, seed):
                    assessments = monitor.update([*recording.replay(handwork)])
                    monitor.end(handwork)
                    kinds = {event.kind for each in assessments for event in each.events}
                    raised[recording.header.tags["view"]].append("phone" in kinds)
            cells = (f"{sum(raised[view])} of {len(raised[view])}" for view in ("close", "room"))
            print(f"| {handwork} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
