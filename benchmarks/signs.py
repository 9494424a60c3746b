"""How many generated episodes of each danger sign and unsafe action raise their alert.

The whole picture is marked as an edge, so that nearness plays no part.
"""

import argparse
from contextlib import closing

import numpy as np

from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.settings import RuleSettings, load_monitor
from standwatch.risk.zones import Site
from standwatch.training.motion.episodes import episode
from standwatch.training.synthetic.room import room_recording

# The generator's episode, and the alert and action that it should give.
EXPECTED = {
    "reel": ("danger_sign", "stagger"),
    "vomit": ("danger_sign", "vomit"),
    "clutch_chest": ("danger_sign", "clutch_chest"),
    "clutch_head": ("danger_sign", "clutch_head"),
    "run": ("edge_risk", "running"),
    "jump": ("edge_risk", "jumping"),
    "walk": ("edge_risk", "anything"),
}
RULES = RuleSettings(danger_sign={"enabled": True}, edge={"enabled": True})
ALL_EDGE = Site(zones={"all": {"kind": "edge", "points": [(0, 0), (1, 0), (1, 1), (0, 1)]}})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=40, help="of each kind")
    parser.add_argument("--first-seed", type=int, default=9_500_000, help="above any trained on")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.episodes)
    print("| Episode | Alert | Raised | Named rightly |\n|---|---|---|---|")
    with closing(load_monitor(RULES, [], OpenVinoEngine, ALL_EDGE)) as monitor:
        for name, (kind, action) in EXPECTED.items():
            named = []
            for seed in seeds:
                recording = room_recording([episode(seed, name)], np.random.default_rng([seed, 3]))
                events = [e for a in monitor.update([*recording.replay(name)]) for e in a.events]
                monitor.end(name)
                named.append({e.evidence.get("action") for e in events if e.kind == kind})
            raised, right = sum(map(bool, named)), sum(action in each for each in named)
            print(f"| {name} | `{kind}` | {raised} of {len(seeds)} | {right} |", flush=True)


if __name__ == "__main__":
    main()
