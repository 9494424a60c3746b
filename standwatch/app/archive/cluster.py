"""Joins a Ray cluster, or starts one that stays within this machine."""

import logging
import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from unittest import mock

from standwatch.app.archive.options import LOCAL
from standwatch.errors import UsageError

_ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, it would upload the current folder
}
# Despite its name this is read on Linux too, and is the only way to have Ray bind to loopback.
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_ONE_SHORT_TRY = {
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_gcs_rpc_server_connect_timeout_s": "1",
    "RAY_py_gcs_connect_timeout_s": "5",
}
_JOIN = """
import ray, sys
try:
    ray.init(sys.argv[1], log_to_driver=False)
except Exception as error:
    sys.exit(print(error) or 1)
"""
_JOIN_WITHIN_S = 60


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Call it before Ray is imported."""
    os.environ.update(_ALWAYS)
    if address == LOCAL:
        # Without a token, any user of this machine could run code as us.
        os.environ.update(LOOPBACK_ONLY, RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
    else:
        _check_reachable(address)
    import ray

    on_terminate = signal.getsignal(signal.SIGTERM)
    # Even without `log_to_driver`, it prints a paragraph among the alerts when a worker dies.
    with without_api_server(), mock.patch("ray._private.worker._worker_logs_enabled", False):
        ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.FATAL)
        signal.signal(signal.SIGTERM, on_terminate)
        try:
            yield
        finally:
            ray.shutdown()


def without_api_server() -> AbstractContextManager[object]:
    """For starting a head. Ray has no setting for this.

    With the dashboard and usage statistics both off, a head still starts their process, and that
    asks three clouds' metadata services where it is running.
    """
    return mock.patch("ray._private.node.Node.start_api_server")


def _check_reachable(address: str) -> None:
    """In a process of its own, since Ray tries for many minutes, prints, and cannot be stopped."""
    command = [sys.executable, "-c", _JOIN, address]
    environment = {**os.environ, **_ONE_SHORT_TRY, "PYTHONSAFEPATH": "1"}
    try:
        joined = subprocess.run(
            command, capture_output=True, text=True, env=environment, timeout=_JOIN_WITHIN_S
        )
    except subprocess.TimeoutExpired:
        reason = f"no answer in {_JOIN_WITHIN_S} s"
    else:
        if not joined.returncode:
            return
        reason = (
            " ".join(joined.stdout.split()).partition(" Please ")[0][:300] or "no Ray node here"
        )
    raise UsageError(
        f"--ray {address}: cannot join the cluster ({reason.rstrip('.')}); "
        "run this on one of its nodes, where `ray status` works, or use --ray local"
    )
