"""What the operator says of a hosted Gillie. Secrets come from the environment alone."""

import os
import sys
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from gillie.core.errors import GillieError
from gillie.home import extras
from gillie.hosted import logs

PREFIX = "GILLIE_HOSTED_"


@dataclass(frozen=True)
class Options:
    """Those of a worker.

    Parameters
    ----------
    relay
        The address of the relay that shares the database, as the owners' devices know it.
    temporal
        Temporal's host and port.
    namespace
        In Temporal.
    queue
        Temporal's task queue. Each database needs one of its own.
    sandboxes
        The address of gillie host sandboxes. Without one, homes have only their owners' devices as hands.
    cache
        A folder for encrypted copies of journals, which can be thrown away.
    at_once
        How many homes this worker has open at most.
    patience
        Seconds of silence after which a worker's homes go to another.
    metrics
        Where to serve Prometheus, as HOST:PORT.
    """

    relay: str
    temporal: str = "127.0.0.1:7233"
    namespace: str = "default"
    queue: str = "gillie"
    sandboxes: str = ""
    cache: Path = field(default_factory=lambda: Path("~/.cache/gillie-worker"))
    at_once: int = 50
    patience: float = 20
    metrics: str = ""

    def __post_init__(self) -> None:
        if not (1 <= self.at_once <= 10_000 and 1 <= self.patience <= 3_600):
            raise GillieError(
                "--at-once goes from 1 to 10,000, and --patience from 1 to 3,600: choose again."
            )


def secret(name: str, what: str) -> str:
    if value := os.environ.get(PREFIX + name, "").strip():
        return value
    raise GillieError(f"{PREFIX}{name} is not set: set it to {what}.")


def sandbox_token() -> str:
    return secret("SANDBOX_TOKEN", "a long random text that the workers and the sandboxes share")


def prepare() -> None:
    if sys.platform == "win32":
        raise GillieError("Hosting does not run on Windows: use Linux.")
    if not all(map(find_spec, ("psycopg", "temporalio", "prometheus_client", "joserfc", "jinja2"))):
        raise GillieError(extras.needs("Hosting", "hosted"))
    logs.start()
