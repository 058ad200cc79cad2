"""The real Synapse on loopback, with no federation, and people who use it."""

import base64
import json
import os
import socket
import subprocess
import uuid
from pathlib import Path

import httpx2
import pytest

from tests.support.product import eventually

_VENV = Path(__file__).parents[2] / ".tools" / "synapse"  # by scripts/test
_FREE = {"per_second": 10_000, "burst_count": 10_000}


class Synapse:
    """A restart keeps the port and the rooms."""

    def __init__(self, folder):
        if not (_VENV / "installed").exists():
            pytest.skip("Synapse is not installed: scripts/test installs it")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url, self._folder, self._process = f"http://127.0.0.1:{port}", folder, None
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=90)
        listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http"}
        settings = {
            "server_name": "localhost",
            "listeners": [listener | {"resources": [{"names": ["client", "media"]}]}],
            "database": {"name": "sqlite3", "args": {"database": str(folder / "synapse.db")}},
            "media_store_path": str(folder / "media"),
            "signing_key_path": str(folder / "key"),
            "log_config": str(folder / "log.json"),
            "macaroon_secret_key": "only for tests",
            "report_stats": False,
            "trusted_key_servers": [],
            "federation_domain_whitelist": [],
            "presence": {"enabled": False},
            "enable_registration": True,
            "enable_registration_without_verification": True,
            "bcrypt_rounds": 4,
            "rc_login": dict.fromkeys(("address", "account", "failed_attempts"), _FREE),
            "rc_joins": dict.fromkeys(("local", "remote"), _FREE),
            "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), _FREE),
            **dict.fromkeys(
                ("rc_message", "rc_registration", "rc_room_creation", "rc_joins_per_room"), _FREE
            ),
        }
        (folder / "settings.yaml").write_text(json.dumps(settings))
        (folder / "log.json").write_text(json.dumps({"version": 1, "root": {"level": "ERROR"}}))
        (folder / "key").write_text(
            f"ed25519 a_test {base64.b64encode(os.urandom(32)).decode().rstrip('=')}\n"
        )

    def start(self):
        command = [_VENV / "bin" / "python", "-m", "synapse.app.homeserver", "-c", "settings.yaml"]
        with (self._folder / "output").open("ab") as output:
            self._process = subprocess.Popen(command, cwd=self._folder, stdout=output, stderr=output)
        eventually(self._answers, 180)
        return self

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def _answers(self):
        assert self._process.poll() is None, (self._folder / "output").read_text()[-2_000:]
        try:
            return self.http.get("/_matrix/client/versions").is_success
        except httpx2.TransportError:
            return False


class User:
    def __init__(self, synapse, name):
        self._http, self._headers, self.password = synapse.http, {}, f"password-{uuid.uuid4().hex}"
        asked = {"username": f"{name}-{uuid.uuid4().hex[:8]}", "password": self.password}
        made = self.call("POST", "register", asked | {"auth": {"type": "m.login.dummy"}})
        self.id, self._headers = made["user_id"], {"Authorization": f"Bearer {made['access_token']}"}

    def call(self, method, path, body=None, **query):
        return self.request(method, f"client/v3/{path}", json=body, params=query).json()

    def request(self, method, path, **options):
        answer = self._http.request(method, f"/_matrix/{path}", headers=self._headers, **options)
        assert answer.is_success, answer.text
        return answer

    def room(self, *invited, **more):
        return self.call("POST", "createRoom", {"preset": "private_chat", "invite": invited, **more})[
            "room_id"
        ]

    def put(self, room, content, kind="m.room.message"):
        return self.call("PUT", f"rooms/{room}/send/{kind}/{uuid.uuid4().hex}", content)["event_id"]

    def events(self, room):
        return self.call("GET", f"rooms/{room}/messages", dir="b", limit=500)["chunk"][::-1]


@pytest.fixture(scope="session")
def synapse(tmp_path_factory):
    server = Synapse(tmp_path_factory.mktemp("synapse"))
    try:
        yield server.start()
    finally:
        server.stop()
        server.http.close()
