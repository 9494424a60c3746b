"""Where each alert's evidence lies. A file that is there is whole."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Piece = Literal["snapshot", "clip", "skeletons"]
SUFFIXES: dict[Piece, str] = {"snapshot": ".jpg", "clip": ".mp4", "skeletons": ".npz"}


@dataclass(frozen=True)
class Media:
    store: Path

    @property
    def folder(self) -> Path:
        return self.store / "media"

    def path(self, incident: str, piece: Piece) -> Path:
        return self.folder / incident[:2] / f"{incident}{SUFFIXES[piece]}"
