import subprocess
import sys

HELP = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "pydantic", "rich", "yaml"]))
from standwatch.app.cli import main
main()
"""


def test_help_imports_no_slow_library():
    result = subprocess.run([sys.executable, "-c", HELP, "--help"], capture_output=True, text=True)
    assert "Watch videos or cameras" in result.stdout, result.stderr
