"""Runs standwatch as a user would, for the benchmarks that score its alerts."""

import csv
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

STANDWATCH = (sys.executable, "-m", "standwatch")
OVER_STAND_INS = (sys.executable, "-m", "tests.standins")


def rows_of(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def seconds_of(clip: Path) -> float:
    ask = ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0"]
    return float(subprocess.check_output([*ask, clip]))


def raised_alerts(
    clips: dict[str, Path], options: Sequence[str], program: Sequence[str] = STANDWATCH
) -> dict[str, list[dict]]:
    by_camera = defaultdict(list)
    for line in _output_of([*program, "run", *clips.values(), "--events", "-", *options]):
        if (event := json.loads(line))["state"] == "raised":
            by_camera[event["camera"]].append(event)
    return {name: by_camera[clip.stem] for name, clip in clips.items()}


def skeletons_of(
    clips: dict[str, Path],
    folder: Path,
    options: Sequence[str],
    program: Sequence[str] = STANDWATCH,
) -> dict[str, Path]:
    """Extracted, unless the folder is there already."""
    if not folder.exists():
        with tempfile.TemporaryDirectory() as links:
            for clip in clips.values():
                Path(links, clip.name).symlink_to(clip.resolve())
            _output_of([*program, "extract", links, "--no-by-folder", "--out", folder, *options])
    return {name: folder / f"{clip.stem}.npz" for name, clip in clips.items()}


def _output_of(command: Sequence[str | Path]) -> list[str]:
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode:  # it has said why
        sys.exit(run.returncode)
    return run.stdout.splitlines()
