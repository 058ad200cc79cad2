"""The one script that starts everything."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2
import psutil
import pytest

from scripts.engines import free_port

SCRIPT = Path(__file__).parents[2] / "scripts" / "host_here.py"


@pytest.mark.timeout(600)
@pytest.mark.usefixtures("postgres", "temporal")  # which say so if a program is missing
def test_it_starts_every_part_leaves_none_behind_and_starts_again(model):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GILLIE_")}
    environment |= {"GILLIE_MODEL": "custom:scripted", "GILLIE_BASE_URL": model.url}
    environment |= {"GILLIE_MODELS_PRICES": '{"scripted": {"input": 1, "output": 1}}'}
    ports = ("--relay-port", str(free_port()), "--port", str(free_port()))
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o711)  # for PostgreSQL's own user
        command = [sys.executable, SCRIPT, f"{scratch}/data", *ports]
        for _ in range(2):
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as script:
                try:
                    link = re.search(r"Sign in at (\S+)", script.stdout.readline())[1]
                    parts = psutil.Process(script.pid).children()
                    workers = [each for each in parts if "worker" in each.cmdline()]
                    page = httpx2.get(link, trust_env=False, timeout=60)
                    doctor = f". {scratch}/data/env && {sys.executable} -m gillie host doctor --wait 120"
                    checked = subprocess.run(["sh", "-c", doctor], capture_output=True, text=True)
                finally:
                    script.terminate()
                    script.stdout.read()
            assert (len(workers), page.status_code, script.returncode) == (2, 200, 0)
            assert checked.returncode == 0, checked.stdout + checked.stderr
            assert [each for each in parts if each.is_running()] == []
