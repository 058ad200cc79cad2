"""What making an HTTP client loads."""

import subprocess
import sys


def test_trio_is_not_loaded_and_can_still_be():
    code = """
import sys
from gillie.wire.http import new_client
new_client("http://127.0.0.1:1")
print("httpcore2" in sys.modules, "trio" in sys.modules)
import trio
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, ["True", "False"]), done.stderr
