"""The options that `run` and `extract` share."""

import re
from dataclasses import dataclass
from typing import Annotated

import typer

from standwatch.app import extras
from standwatch.errors import UsageError

LOCAL = "local"
_ADDRESS = re.compile(rf"{LOCAL}|auto|([\w.-]+|\[[0-9a-fA-F:]+\]):\d{{1,5}}")

Resume = Annotated[
    bool, typer.Option("--resume", help="Keep a journal, and skip the recordings that it has.")
]
Ray = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Spread recordings over a Ray cluster: HOST:PORT, auto or local."
    ),
]
RayCpus = Annotated[
    int | None, typer.Option(min=1, help="CPUs for each Ray worker; by default an even share.")
]


@dataclass(frozen=True)
class ArchiveOptions:
    resume: bool = False
    ray: str | None = None
    ray_cpus: int | None = None

    def __post_init__(self) -> None:
        if self.ray is None:
            if self.ray_cpus:
                raise UsageError("leave out --ray-cpus: it is for --ray")
        elif not _ADDRESS.fullmatch(self.ray):
            raise UsageError(
                f"--ray {self.ray}: give auto, local or the head's HOST:PORT, as in 10.0.0.5:6379"
            )
        elif not extras.is_installed("ray"):
            raise UsageError(f"--ray needs the 'ray' extra; run: {extras.install_command('ray')}")

    @property
    def flag(self) -> str | None:
        """One that was given, if any was."""
        return "--ray" if self.ray else "--resume" if self.resume else None
