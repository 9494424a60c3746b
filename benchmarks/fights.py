"""Fights caught and false alerts on real surveillance clips.

`standwatch extract` watches each clip, and `standwatch run` replays what it saw: with the default
configuration, and then with other thresholds, to cross-validate the threshold by source.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from conditions import re_encoded
from running import raised_alerts, rows_of, skeletons_of

# The measure was designed, and its default threshold chosen, on the other sources.
HELD_OUT = {f"fights-source{number}" for number in (3, 7, 9, 15, 21, 27, 33, 37, 39)}
THRESHOLDS = (0.03, 0.04, 0.055, 0.07, 0.09, 0.12)
MOST_FALSE = 0.08
# The first and last pictures are held, so that neither end of the file is near the action.
WITHIN_A_STREAM = "tpad=start_duration=1.5:stop_duration=2:start_mode=clone:stop_mode=clone"


def alerted(skeletons: dict[str, Path], options: list[str]) -> np.ndarray:
    alerts = raised_alerts(skeletons, options).values()
    return np.array([any(event["kind"] == "fight" for event in own) for own in alerts])


def balanced_accuracy(said: np.ndarray, fights: np.ndarray) -> float:
    return (said[fights].mean() + 1 - said[~fights].mean()) / 2


def cross_validated(said: np.ndarray, fights: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Each source under the best of the THRESHOLDS, which are `said`'s rows, for the others."""
    result = np.zeros_like(fights)
    for own in sources == np.unique(sources)[:, None]:
        allowed = [row for row in said if row[~own & ~fights].mean() <= MOST_FALSE] or [said[-1]]
        result[own] = max(allowed, key=lambda row: balanced_accuracy(row[~own], fights[~own]))[own]
    return result


def print_row(title: str, said: np.ndarray, fights: np.ndarray) -> None:
    print(
        f"| {title} | {said[fights].sum()} of {fights.sum()} "
        f"| {said[~fights].sum()} of {(~fights).sum()} | {balanced_accuracy(said, fights):.1%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that STANDWATCH_DATA names")
    parser.add_argument("--in-stream", action="store_true", help="within a longer recording")
    parser.add_argument("--skeletons", type=Path, help="keep them here, and later only replay them")
    given = parser.parse_args()
    folder = given.data / "video"
    rows = [row for row in rows_of(folder / "labels.csv") if row["label"].endswith("fight")]
    fights = np.array([row["label"] == "fight" for row in rows])
    sources = np.array([row["group"] for row in rows])
    clips = {row["file"]: folder / row["file"] for row in rows}
    with tempfile.TemporaryDirectory() as name:
        scratch, kept = Path(name), given.skeletons or Path(name, "skeletons")
        if given.in_stream and not kept.exists():
            clips = {n: re_encoded(clip, WITHIN_A_STREAM, scratch) for n, clip in clips.items()}
        skeletons = skeletons_of(clips, kept, [])
        by_default, by_threshold = alerted(skeletons, []), []
        for threshold in THRESHOLDS:
            (config := scratch / "config.yaml").write_text(
                f"rules: {{fight: {{turmoil: {threshold}}}}}"
            )
            by_threshold.append(alerted(skeletons, ["--config", str(config)]))
    print("| Clips | Fights caught | Others that alert | Balanced accuracy |\n|---|---|---|---|")
    held_out = np.isin(sources, list(HELD_OUT))
    for title, own in {"development": ~held_out, "held out": held_out, "all": slice(None)}.items():
        print_row(title, by_default[own], fights[own])
    print_row("cross-validated", cross_validated(np.array(by_threshold), fights, sources), fights)


if __name__ == "__main__":
    main()
