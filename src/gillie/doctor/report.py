"""A report to hand to strangers. Each value is a number, a version, or a word from a list in this code."""

import platform
from collections.abc import Collection, Sequence
from typing import get_args

import apsw

from gillie import __version__
from gillie.core.probes import Cause, State
from gillie.core.records import Json
from gillie.doctor.service import Change, Check

# A new probe needs a line here, or the report calls it "other". What follows, as a source's name, is cut.
CHECKS = (
    *(
        "home",
        "evidence",
        "settings",
        "journal",
        "disk",
        "backups",
        "vault",
        "sandbox",
        "undo",
        "memory",
        "search",
    ),
    *("model", "other models", "routes", "schedule", "routines", "notice", "outbox", "desktop", "ntfy"),
    *("push", "chats", "channel"),
    *("transcription", "speech"),
    *("source", "workspace", "documents", "web search", "brief", "app"),
    *("skills", "mcp", "plugins", "browser", "screen", "phone", "home assistant", "devices"),
)
_SYSTEMS = ("Linux", "Darwin", "Windows", "FreeBSD")
_MACHINES = ("x86_64", "AMD64", "aarch64", "arm64", "ARM64", "armv7l", "i686")


def report(findings: Sequence[Json], checks: Sequence[Check], changes: Sequence[Change], now: float) -> Json:
    """Times are whole hours before now, which give away neither the date nor the zone."""

    def hours(time: float | None) -> int | None:
        return None if time is None else int((now - time) / 3600)

    since, proved = ({each.name: getattr(each, name) for each in checks} for name in ("since", "proved"))
    return {
        "gillie": __version__,
        "python": platform.python_version(),
        "sqlite": apsw.sqlite_lib_version(),
        "system": _among(platform.system(), _SYSTEMS),
        "machine": _among(platform.machine(), _MACHINES),
        "checks": [
            _words(each["check"], each["state"], each["cause"])
            | {"hours": hours(since.get(each["check"])), "hours_since_ok": hours(proved.get(each["check"]))}
            for each in findings
        ],
        "changes": [
            _words(each.name, each.state, each.cause) | {"hours_ago": hours(each.time)} for each in changes
        ],
    }


def _words(check: str, state: str, cause: str) -> Json:
    return {
        "check": next((each for each in CHECKS if f"{check} ".startswith(f"{each} ")), "other"),
        "state": _among(state, get_args(State)),
        "cause": _among(cause, get_args(Cause)),
    }


def _among(word: str, allowed: Collection[str]) -> str:
    return word if word in allowed else "other"
