"""`python -m tests.standins COMMAND...` is `standwatch` over the stand-ins for DeepStream."""

import sys
import tempfile
from pathlib import Path

from standwatch.app import cli
from tests.standins import deepstream

with tempfile.TemporaryDirectory() as scratch, deepstream.installed(Path(scratch)):
    config = Path(scratch, "config.yaml")
    config.write_text("{backend: deepstream, deepstream: {folder: .}}")
    sys.argv += ["--config", str(config)]
    cli.main()
