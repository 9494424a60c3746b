"""Whether `serve` grows: four RTSP cameras, a broker, and a guard who watches and answers.

Run it from the repository's root, as `python -m benchmarks.soak CLIP`.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx
import numpy as np
import psutil

from standwatch.app.benchmark.cameras import simulated_cameras
from tests.broker import Broker
from tests.serving import Service

CAMERAS, LOOP_S, PARTS = 4, 60, 6


def usage(supervisor: psutil.Process) -> list[float]:
    family = [supervisor, *supervisor.children(recursive=True)]
    each = [(p.memory_info().rss / 1e6, p.num_threads(), p.num_fds()) for p in family]
    return np.sum(each, axis=0).tolist()


def stand_guard(http: httpx.Client, answered: Counter[str]) -> dict:
    status = http.get("api/status").json()
    for alert in status["incidents"]:
        if alert["awaits_answer"]:
            http.post("api/acknowledge", json={"id": alert["id"]}).raise_for_status()
            answered[alert["kind"]] += 1
    cameras = [[camera["name"], ""] for camera in status["cameras"]]
    http.post("api/pictures", json={"cameras": cameras}).raise_for_status()
    return status


def soak(service: Service, minutes: float) -> None:
    supervisor, answered = psutil.Process(service.process.pid), Counter[str]()
    print("Medians up to   memory MB   threads   handles   frames/s   restarts   alerts")
    with httpx.Client(base_url=service.url, trust_env=False, timeout=60) as http:
        for part in range(1, PARTS + 1):
            until, samples = time.monotonic() + minutes * 60 / PARTS, []
            while time.monotonic() < until:
                status = stand_guard(http, answered)
                samples.append([*usage(supervisor), min(c["fps"] for c in status["cameras"])])
                time.sleep(1)
            memory, threads, handles, fps = np.median(samples, axis=0)
            figures = f"{memory:11.0f} {threads:9.0f} {handles:9.0f} {fps:10.1f}"
            counts = f"{status['restarts']:10} {answered.total():8}"
            print(f"{minutes * part / PARTS:9.0f} min {figures} {counts}", flush=True)
    print(dict(answered))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="its first minute is played over and over")
    parser.add_argument("--minutes", type=float, default=30)
    asked = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder, "broker")) as broker,
        simulated_cameras(asked.clip, CAMERAS, LOOP_S) as server,
    ):
        cameras = {f"camera {n}": f"rtsp://127.0.0.1:{server.port}/{n}" for n in range(CAMERAS)}
        mqtt = {"host": "127.0.0.1", "port": broker.port}
        with Service(Path(folder), cameras=cameras, mqtt=mqtt) as service:
            soak(service, asked.minutes)


if __name__ == "__main__":
    main()
