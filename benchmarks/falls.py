"""Falls caught and false alerts on real footage, through `standwatch run`.

Other options, such as --pose blazepose, go to `run`.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import wide_box
from conditions import FILTERS, re_encoded
from running import OVER_STAND_INS, STANDWATCH, raised_alerts, rows_of, seconds_of, skeletons_of

from standwatch.training.event_scores import Incident, Video, score_events

# No setting was chosen by looking at these.
HELD_OUT = ("le2i/lecture", "upfall/")
DEVELOPMENT = ("gmdcsa24/", "le2i/home", "le2i/office2")
FALL_TIMES = Path(__file__).with_name("fall_times.csv")  # model-labelled
LATEST_S = 5.0  # after the landing


def print_scores(folder: Path, alert_times: dict[str, list[float]]) -> None:
    falls = defaultdict(list)
    for row in rows_of(FALL_TIMES):
        landing = float(row["landing_s"])
        falls[row["file"]].append(Incident(float(row["descent_s"]), landing + LATEST_S, landing))
    videos = [
        Video(name, seconds_of(folder / name), falls[name], times)
        for name, times in alert_times.items()
        if name.startswith(DEVELOPMENT + HELD_OUT)
    ]
    print(
        "| Footage | Falls caught | Other clips that raise `fall` | False alerts "
        "| Median seconds after landing | Minutes |\n|---|---|---|---|---|---|"
    )
    rows = {prefix.strip("/"): (prefix,) for prefix in DEVELOPMENT + HELD_OUT}
    for title, prefixes in (rows | {"held out": HELD_OUT, "all": DEVELOPMENT + HELD_OUT}).items():
        scores = score_events(video for video in videos if video.name.startswith(prefixes))
        delay = "" if scores.median_delay is None else f"{scores.median_delay:.1f}"
        print(
            f"| {title} | {scores.caught} of {scores.incidents} "
            f"| {len(scores.wrongly_alerted)} of {scores.videos_without_incident} "
            f"| {len(scores.false_alerts)} | {delay} | {scores.seconds / 60:.1f} |"
        )
    # Held-out mistakes are counted but not named, so that nobody is tempted to fix them.
    scores = score_events(video for video in videos if video.name.startswith(DEVELOPMENT))
    print("Missed in development footage:", *scores.missed)
    print("False in development footage:", *(f"{name}@{t:.1f}" for name, t in scores.false_alerts))


def score_ours(folder: Path, alerts: dict[str, list[dict]], quiet: list[str]) -> None:
    print_scores(folder, {n: [e["t"] for e in alerts[n] if e["kind"] == "fall"] for n in alerts})
    others = [e["kind"] for n in alerts if n not in quiet for e in alerts[n] if e["kind"] != "fall"]
    print("Other alerts on the scored clips:", dict(Counter(others)))
    noise = [(name, event["kind"]) for name in quiet for event in alerts[name]]
    print(f"Alerts of any kind on the {len(quiet)} quiet clips: {len(noise)}", *noise)


def score_wide_box(folder: Path, clips: dict[str, Path], quiet: list[str]) -> None:
    seen = dict(zip(clips, wide_box.sightings(clips.values()), strict=True))
    for wait_s in wide_box.WAITS_S:
        print(f"\nA box that is wide for {wait_s:g} s")
        times = {name: wide_box.alert_times(each, wait_s) for name, each in seen.items()}
        print_scores(folder, times)
        print(f"Alerts on the {len(quiet)} quiet clips:", sum(len(times[name]) for name in quiet))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path, help="the folder that STANDWATCH_DATA names")
    parser.add_argument("--condition", choices=FILTERS, help="re-encode the clips first")
    parser.add_argument("--wide-box", action="store_true", help="score the peer's rule instead")
    parser.add_argument("--stand-ins", action="store_true", help="take DeepStream's path, on a CPU")
    parser.add_argument("--only-falls", action="store_true", help="leave out the other clips")
    parser.add_argument("--skeletons", type=Path, help="keep them here, and later only replay them")
    given, options = parser.parse_known_args()
    folder = given.data / "video"
    labels = {row["file"]: row["label"] for row in rows_of(folder / "labels.csv")}
    quiet = [name for name, label in labels.items() if label == "quiet"]
    clips = {n: folder / n for n in labels if n.startswith(DEVELOPMENT + HELD_OUT) or n in quiet}
    if given.only_falls:
        clips, quiet = {n: clip for n, clip in clips.items() if labels[n] == "fall"}, []
    program = OVER_STAND_INS if given.stand_ins else STANDWATCH
    with tempfile.TemporaryDirectory() as copies:
        if given.condition and not (given.skeletons and given.skeletons.exists()):
            filters = FILTERS[given.condition]
            clips = {n: re_encoded(c, filters, Path(copies)) for n, c in clips.items()}
        if given.wide_box:
            return score_wide_box(folder, clips, quiet)
        if given.skeletons:
            clips = skeletons_of(clips, given.skeletons, options, program)
        return score_ours(folder, raised_alerts(clips, options, program), quiet)


if __name__ == "__main__":
    main()
