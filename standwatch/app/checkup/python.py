"""The interpreter, and the packages beside standwatch."""

import importlib
import platform
import sys
from collections.abc import Iterator
from importlib.metadata import version

from standwatch.app import extras
from standwatch.app.checkup.finding import Finding

_LIBRARIES = {
    "numpy": "numpy",
    "lap": "lap",
    "cv2": "opencv-python-headless",
    "openvino": "openvino",
}


def installation() -> Iterator[Finding]:
    yield Finding(
        "ok",
        "standwatch",
        f"{version('standwatch')} on Python {platform.python_version()}, "
        f"{platform.system()} {platform.machine()}",
    )
    for module, package in _LIBRARIES.items():
        try:
            # Through our own module, which turns OpenVINO's telemetry off first.
            importlib.import_module(
                "standwatch.engines.openvino_engine" if module == "openvino" else module
            )
        except (ImportError, ValueError) as error:  # the second, if built for another NumPy
            reason = " ".join(str(error).split())[:200]
            fix = extras.pip_install("--force-reinstall", "--no-deps", package)
            yield Finding("fault", package, f"cannot be imported ({reason}); run: {fix}")
        else:
            release = sys.modules[module.partition(".")[0]].__version__
            yield Finding("ok", package, release.partition("-")[0])


def optional_extras() -> Iterator[Finding]:
    for name, extra in extras.EXTRAS.items():
        if extras.is_installed(name):
            yield Finding("ok", f"extra '{name}'", extra.purpose)
        else:
            fix = extras.install_command(name)
            yield Finding("note", f"extra '{name}'", f"{extra.purpose}; to add it, run: {fix}")
