"""The videos and skeleton files that a command is to score, and what a sheet says of them."""

from pathlib import Path

from standwatch.errors import UsageError
from standwatch.pipelines.sources import Kind, Source
from standwatch.training.datasets import footage_in
from standwatch.training.label_sheet import Notes, read_sheet


def labelled_footage(
    data: Path, labels: Path | None, if_none: str
) -> tuple[dict[str, Source], dict[str, Notes]]:
    """With a sheet, only those that it lists. `if_none` is the advice for an empty folder."""
    sources = footage_in(data, [Kind.FILE, Kind.SKELETONS])
    if not sources:
        raise UsageError(f"{data} holds no videos or skeleton files; {if_none}")
    sheet = read_sheet(labels, list(sources)) if labels else {}
    return {name: each for name, each in sources.items() if name in sheet or not labels}, sheet
