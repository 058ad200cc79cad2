"""PostgreSQL and Temporal on this computer's loopback, for the tests, the benchmarks and `scripts/hosted`."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

TOOLS = Path(__file__).resolve().parent.parent / ".tools"
START_SECONDS = 120


class Missing(Exception):
    """The program is not installed."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def postgres_programs():
    """Debian keeps the server off the PATH."""
    found = shutil.which("initdb")
    folders = [Path(found).resolve().parent] if found else []
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((each for each in folders if (each / "initdb").exists()), None)


def temporal_program():
    return shutil.which("temporal") or shutil.which("temporal", path=TOOLS / "temporal" / "bin")


def _memory():
    """A file system in memory, if it is roomy. On a disk, deleting many databases takes long."""
    shared = Path("/dev/shm")
    return shared if shared.is_dir() and shutil.disk_usage(shared).free > 4 * 10**9 else None


class Server:
    """It keeps its port and its data over `stop` and `start`."""

    ENDS_WITH = signal.SIGKILL if os.name == "posix" else signal.SIGTERM

    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None
        self.log = folder / "server.log"

    def stop(self):
        if self.process:
            self.process.send_signal(self.ENDS_WITH)
            self.process.wait()
            self.process = None

    def _launch(self, command, is_ready, **options):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so that Ctrl-C ends their users first
                **options,
            )
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"{command[0]} did not start:\n{self.log.read_text()[-2000:]}")
            time.sleep(0.05)
        return self


class Postgres(Server):
    """Without a folder, its data is temporary. `stop` is an immediate shutdown, so `start` recovers."""

    ENDS_WITH = signal.SIGQUIT if os.name == "posix" else signal.SIGTERM

    def __init__(self, folder=None):
        self._programs = postgres_programs()
        if not self._programs:
            raise Missing("PostgreSQL is not installed: install the package postgresql")
        self._temporary = folder is None
        super().__init__(Path(folder or tempfile.mkdtemp(prefix="gillie-postgres-", dir=_memory())))
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if getattr(os, "geteuid", lambda: 1)() == 0 else None
        self._data, password = self.folder / "data", self.folder / "password"
        if not self._data.exists():
            self._create(password)
        self._password = password.read_text()

    def url(self, database="postgres"):
        return f"postgresql://gillie:{self._password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        import psycopg

        name = f"gillie_{secrets.token_hex(6)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        command = [
            self._programs / "postgres",
            "-D",
            self._data,
            "-p",
            self.port,
            "-h",
            "127.0.0.1",
            "-k",
            "",
        ]
        return self._launch(command, self._answers, user=self._user, cwd=self.folder)

    def close(self):
        self.stop()
        if self._temporary:
            shutil.rmtree(self.folder)

    def _create(self, password):
        password.write_text(secrets.token_hex(16))
        for path in (self.folder, password) if self._user else ():
            shutil.chown(path, self._user)
        command = [self._programs / "initdb", "-D", self._data, "-U", "gillie", "--pwfile", password]
        command += ["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"initdb failed:\n{done.stderr}")

    def _answers(self):
        import psycopg

        try:
            psycopg.connect(self.url(), connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True


class Temporal(Server):
    """Its development server, with its state in a file."""

    def __init__(self, folder):
        self._program = temporal_program()
        if not self._program:
            raise Missing(
                "Temporal is not installed: with micromamba or conda there, scripts/test installs it"
            )
        super().__init__(Path(folder))
        self.folder.mkdir(parents=True, exist_ok=True)
        self.address = f"127.0.0.1:{self.port}"

    def start(self):
        command = [self._program, "server", "start-dev", "--headless", "--ip", "127.0.0.1"]
        command += ["--port", self.port, "--db-filename", self.folder / "temporal.db", "--log-level", "error"]
        return self._launch(command, self._answers, env=self._environment())

    def close(self):
        self.stop()

    def _environment(self):
        return {name: value for name, value in os.environ.items() if not name.upper().endswith("_PROXY")}

    def _answers(self):
        command = [self._program, "workflow", "count", "--address", self.address]
        return subprocess.run(command, capture_output=True, env=self._environment()).returncode == 0
