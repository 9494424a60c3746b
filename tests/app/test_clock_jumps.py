import os
import subprocess
import sys
from pathlib import Path

WAITS = """
import os, queue, threading, time
from standwatch.app.clock_jumps import survive_clock_jumps

survive_clock_jumps()
waits = [lambda: threading.Event().wait(0.6), lambda: threading.Semaphore(0).acquire(timeout=0.6)]
threads = [threading.Thread(target=wait) for wait in waits]
for thread in threads:
    thread.start()
began = time.time()
jump = threading.Timer(0.1, os.symlink, ["-365", os.environ["CLOCK_LINK"]])
jump.start()
try:
    queue.SimpleQueue().get(timeout=0.6)
except queue.Empty:
    jump.join()
    print(round((time.time() - began) / 86400))
"""


def test_waits_end_although_the_clock_is_set_back(tmp_path):
    clock, source = tmp_path / "clock.so", Path(__file__).parents[1] / "standins" / "wall_clock.c"
    subprocess.run(["gcc", "-shared", "-fPIC", source, "-o", clock], check=True)
    settable = {**os.environ, "LD_PRELOAD": str(clock), "CLOCK_LINK": str(tmp_path / "days")}
    said = subprocess.check_output([sys.executable, "-c", WAITS], env=settable, timeout=30)
    assert said == b"-365\n"
