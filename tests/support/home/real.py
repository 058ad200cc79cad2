"""The real Home Assistant on loopback, which a test works through its REST API."""

import json
import socket
import subprocess
from pathlib import Path

import httpx2
import pytest

_VENV = Path(__file__).parents[3] / ".tools" / "home-assistant"  # made by scripts/test --slow


class Real:
    def __init__(self, folder):
        if not (_VENV / "installed").exists():
            pytest.skip("Home Assistant is not installed: scripts/test --slow installs it")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        folder.mkdir()
        command = [
            _VENV / "bin" / "python",
            "-I",
            Path(__file__).with_name("launch.py"),
            folder,
            str(self.port),
        ]
        with (folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )
        line = self._process.stdout.readline()
        assert line, (folder / "log").read_text()
        tokens = json.loads(line)
        self.token = tokens["users"]  # Gillie needs no administrator
        self._http = httpx2.Client(
            base_url=f"http://127.0.0.1:{self.port}/api",
            headers={"Authorization": f"Bearer {tokens['admin']}"},
            trust_env=False,
            timeout=60,
        )

    def close(self):
        self._http.close()
        self._process.kill()
        self._process.communicate()

    def read(self, entity):
        return self._http.get(f"/states/{entity}").raise_for_status().json()

    def put(self, entity, state, **attributes):
        old = self._http.get(f"/states/{entity}").json().get("attributes", {})
        whole = {"state": state, "attributes": old | attributes}
        self._http.post(f"/states/{entity}", json=whole).raise_for_status()

    def call(self, entity, service, **data):
        path = f"/services/{entity.partition('.')[0]}/{service}"
        self._http.post(path, json={"entity_id": entity, **data}).raise_for_status()
