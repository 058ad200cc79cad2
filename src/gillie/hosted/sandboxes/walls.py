"""What one home's hands see of the machine: the system, Gillie's code, and their own folder."""

import json
import os
import shutil
import sys
from pathlib import Path

import gillie
from gillie import children
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.sentinel.sandbox import bubblewrap, view

INSIDE = Path("/sandbox")

_NETWORK = ("resolv.conf", "hosts", "nsswitch.conf", "ssl/certs", "pki/tls/certs")
_PASSED_ON = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "GILLIE_SEARCH_PROVIDER", "GILLIE_SEARCH_URL")
_LIMITS = ("GILLIE_SANDBOX_MEMORY_MB", "GILLIE_SANDBOX_PROCESSES", "GILLIE_LIMITS_COMMAND_SECONDS")


def check(data: Path) -> None:
    if fault := bubblewrap.fault():
        raise GillieError(f"There can be no sandboxes here, since {fault}.")
    if any(map(data.is_relative_to, (*_code(), *view.toolchain(), *map(Path, bubblewrap.SYSTEM)))):
        raise GillieError(
            f"Every sandbox can read {data}: choose a folder outside the system and Gillie's code."
        )


def command(folder: Path) -> list[str]:
    """They share the machine's network, to reach the relay. Their gate lets no tool at a private address."""
    options = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--share-net", "--unshare-user"]
    options += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    # A command's sandbox gets its own /proc only while an uncovered one is mounted, be it out of reach.
    options += ["--bind", "/proc", "/hidden/proc", "--tmpfs", "/hidden"]
    options += bubblewrap.system()
    options += bubblewrap.read_only([*_code(), *(Path("/etc", name) for name in _NETWORK)])
    options += ["--bind", str(folder), str(INSIDE), "--chdir", str(INSIDE)]
    return [*options, *children.command("gillie.hosted.sandboxes")]


def environment(wish: Json) -> dict[str, str]:
    return {name: os.environ[name] for name in (*_PASSED_ON, *_LIMITS) if name in os.environ} | {
        "PATH": os.pathsep.join((str(Path(shutil.which("bwrap") or "/usr/bin/bwrap").parent), os.defpath)),
        "HOME": str(INSIDE / "workspace"),
        "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
        "GILLIE_HOME": str(INSIDE / "home"),
        "GILLIE_WORKSPACE": str(INSIDE / "workspace"),
        "GILLIE_MODE": wish["mode"],
        "GILLIE_TIMEZONE": wish["zone"],
        "GILLIE_DEVICES_APPROVERS": json.dumps(["*", wish["brain"]]),
        "GILLIE_POLICY_CONFINED": "true",
        "GILLIE_OUTBOX_DESKTOP": "false",
        "GILLIE_BACKUPS_DAILY": "false",
    }


def _code() -> list[Path]:
    return [Path(sys.prefix), Path(gillie.__file__).parent]
