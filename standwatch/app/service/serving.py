"""`serve`, from its start to a clean stop."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from standwatch.app.clock_jumps import survive_clock_jumps
from standwatch.app.config import Config
from standwatch.app.dashboard.server import Dashboard
from standwatch.app.service import systemd, talk
from standwatch.app.service.housekeeping import claimed
from standwatch.app.service.ledger import Ledger
from standwatch.app.service.supervisor import Supervisor
from standwatch.app.signals import stop_signals
from standwatch.app.store.database import StoreError
from standwatch.app.store.recovery import open_or_replace
from standwatch.errors import StandwatchError, UsageError
from standwatch.pipelines.sources import Kind, Source


def serve(
    sources: Sequence[Source],
    config: Config,
    folder: Path,
    on_ready: Callable[[str], object] = lambda _: None,
) -> None:
    """`on_ready` is given the dashboard's address."""
    job = talk.Job(config, list(map(_as_camera, sources)), folder)
    survive_clock_jumps()
    with ExitStack() as stack:
        stop = stack.enter_context(stop_signals())
        stack.enter_context(claimed(folder))
        try:
            store, aside = open_or_replace(folder)
            ledger = Ledger(stack.enter_context(closing(store)))
        except StoreError as error:
            ledger, aside = Ledger(None, f"{error}; mend that, and restart"), None
        stack.callback(ledger.catch_up)
        supervisor = Supervisor(job, ledger, stack)
        if aside:
            supervisor.problems.complain(f"the store was damaged, and was moved to {aside}")
        dashboard = Dashboard(config.dashboard, supervisor, ledger.store, supervisor.dispatch)
        stack.callback(dashboard.close)
        supervisor.step()
        supervisor.dispatch.start()
        dashboard.start()
        supervisor.note(f"Started; the dashboard is at {dashboard.url}")
        systemd.notify("READY=1")
        on_ready(dashboard.url)
        while not stop.is_set():
            supervisor.step()
            if not dashboard.is_alive():
                raise StandwatchError("the dashboard stopped")
            problems = "; ".join(supervisor.status().problems).replace("\n", " ")
            systemd.notify(f"WATCHDOG=1\nSTATUS={problems[:500] or 'watching'}")
        systemd.notify("STOPPING=1")
        supervisor.note("Stopped")


def _as_camera(source: Source) -> Source:
    """A recording stands in for one."""
    problem = source.problem() or (source.kind is Kind.SKELETONS and "it holds no video")
    if problem and not source.live:
        raise UsageError(f"{source.shown}: {problem}; a camera is a stream, a device or a video")
    return replace(source, looped=True, awaited=True)
