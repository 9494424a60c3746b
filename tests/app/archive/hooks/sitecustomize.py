"""Runs in each Python process that a test starts, to log what it reads and to end it there."""

import os
import signal
import sys


def _hear(event, arguments):
    if event != "open" or not str(arguments[0]).endswith((".npz", "body.json")):
        return
    name = os.path.basename(arguments[0])  # noqa: PTH119
    with open(os.environ["OPENED_LOG"], "a") as log:  # noqa: PTH123
        print(os.getpid(), name, file=log)
    # Checking that a file can be read is not reading it.
    if name == os.environ["FATAL_FILE"] and "numpy" in sys._getframe(1).f_code.co_filename:
        os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(_hear)
