"""A hosted Gillie on real PostgreSQL, with a real relay."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time

import httpx2
import psycopg

from gillie.home.recovery import RecoveryKey
from gillie.hosted.claims import CALLED
from gillie.hosted.homes import Homes
from gillie.hosted.keys import MasterKey
from gillie.hosted.postgres import Postgres
from scripts.engines import free_port
from tests.support.product import eventually
from tests.support.relay import running_relay
from tests.support.scripted import Scripted

PATIENCE = 4  # seconds
LONG = 180  # for what has to wait for time-outs and retries


class Service:
    """A `gillie` process that has printed its first line."""

    def __init__(self, env, log, *arguments):
        self.log = log
        with log.open("a") as errors:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "gillie", *map(str, arguments)],
                env=env,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
            )
        self.line = self.process.stdout.readline()
        assert self.line, log.read_text()
        self.url = next(iter(re.findall(r"http://\S+", self.line)), "")

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def wake(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def metric(self, name):
        text = httpx2.get(f"{self.url}/metrics", trust_env=False, timeout=30).text
        return sum(float(line.split()[-1]) for line in text.splitlines() if line.split(" ")[0] == name)


class Hosting:
    def __init__(self, folder, url, temporal=None):
        self.folder, self.url, self._temporal, self._stack = folder, url, temporal, contextlib.ExitStack()
        self.model = self._stack.enter_context(contextlib.closing(Scripted()))
        relay = running_relay(
            folder / "relay",
            "--address-rate",
            "0",
            "--accounts",
            "100000",
            env={"GILLIE_RELAY_DATABASE": url},
        )
        self.relay, key = self._stack.enter_context(relay), RecoveryKey.new()
        self.variables = {
            "GILLIE_HOSTED_DATABASE": url,
            "GILLIE_HOSTED_KEY": key.text,
            "GILLIE_HOSTED_RELAY": self.relay.url,
            "GILLIE_HOSTED_QUEUE": url.rpartition("/")[2],
            "GILLIE_HOSTED_SANDBOX_TOKEN": "only for tests",
            "GILLIE_MODEL": "custom:scripted",
            "GILLIE_BASE_URL": self.model.url,
            "GILLIE_API_KEY": "the-operators-model-key",
            "GILLIE_MODELS_PRICES": '{"scripted": {"input": 1000, "output": 0}}',  # ten cents a reply
            "GILLIE_MEMORY_LEARN": "false",
        }
        self.database = self._stack.enter_context(contextlib.closing(Postgres(url, MasterKey(key))))
        self.database.migrate()
        self.homes = Homes(self.database)

    def close(self):
        self._stack.close()

    def environment(self):
        return {k: v for k, v in os.environ.items() if not k.startswith("GILLIE_")} | self.variables

    def start(self, *arguments, env=None):
        service = Service(env or self.environment(), self.folder / "services.log", *arguments)
        self._stack.callback(service.kill)
        return service

    def worker(self, patience=PATIENCE, cache=""):
        """Unless a cache is named, each has one of its own, as on another machine."""
        port = free_port()
        flags = (
            "--temporal",
            self._temporal.address,
            "--metrics",
            f"127.0.0.1:{port}",
            "--patience",
            patience,
        )
        worker = self.start("worker", *flags, "--cache", self.folder / "cache" / (cache or str(port)))
        worker.url = f"http://127.0.0.1:{port}"
        return worker

    def sandboxes(self, idle=300):
        """Before the workers that are to use them. They get no other secret than their token."""
        url = self.variables.setdefault("GILLIE_HOSTED_SANDBOXES", f"http://127.0.0.1:{free_port()}")
        env = {k: v for k, v in self.environment().items() if "GILLIE_" not in k or "SANDBOX_TOKEN" in k}
        flags = ("--data", self.folder / "sandboxes", "--port", url.rpartition(":")[2], "--idle", idle)
        return self.start("host", "sandboxes", *flags, env=env)

    def workspace(self, home):
        return self.folder / "sandboxes" / home / "own" / "workspace"

    def is_asleep(self):
        return not self.database.value(f"SELECT count(*) FROM hosted.homes h WHERE busy OR {CALLED}")

    def until_asleep(self):
        eventually(self.is_asleep, LONG)

    def stored(self):
        """All of the database as bytes, and each file that the services have outside the sandboxes."""
        tables = (
            "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('hosted', 'relay')"
        )
        with psycopg.connect(self.url) as connection:
            rows = [
                row
                for (table,) in connection.execute(tables).fetchall()
                for row in connection.execute(f"SELECT * FROM {table}")
            ]
        parts = [each if isinstance(each, bytes) else str(each).encode() for row in rows for each in row]
        for top, _, names in os.walk(self.folder):  # which passes over a folder that has just gone
            for name in names if "sandboxes" not in top else ():
                with contextlib.suppress(FileNotFoundError), open(f"{top}/{name}", "rb") as file:  # noqa: PTH123
                    parts.append(file.read())
        return b"\n".join(parts)

    def due(self, home):
        due = self.database.value("SELECT due FROM hosted.homes WHERE id = %s", (home,))
        return due and due - time.time()
