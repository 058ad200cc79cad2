"""python -m bench.bad_input [parsers] [daemon] [odd] [relay] [gateway] [--rounds N] [--examples N] [--seed N]

The servers' parts need bubblewrap, and schemathesis or, for the gateway, PostgreSQL. They run with no network
but a loopback of their own, and can write only to a temporary folder.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from bench.report import report

PARTS = ("parsers", "daemon", "odd", "relay", "gateway")
_WALLED = "BAD_INPUT_WALLED"


def wall_in():
    if not shutil.which("bwrap"):
        sys.exit("Generated requests are only sent inside bubblewrap: install it, or name only parsers.")
    clone = str(Path(__file__).parents[2])
    walls = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run", "--tmpfs", "/tmp"]
    walls += ["--ro-bind", clone, clone, "--unshare-net", "--unshare-pid", "--die-with-parent"]
    command = [sys.executable, "-m", "bench.bad_input", *sys.argv[1:]]
    inside = {
        _WALLED: "1",
        "HOME": "/tmp",
        "TMPDIR": "/tmp",
        "HYPOTHESIS_STORAGE_DIRECTORY": "/tmp/hypothesis",
    }
    os.execvpe("bwrap", ["bwrap", *walls, *command], os.environ | inside)


def parsers(rounds, seed):
    from tests.support import fuzzing

    found = 0
    for name in fuzzing.PARSERS:
        for fault, data in fuzzing.faults(name, rounds, seed).items():
            found += 1
            print(f"{name}: {fault}, on {data[:2000]!r}", flush=True)
    yield "Parsers", len(fuzzing.PARSERS), None
    yield "Parsers: damaged inputs", rounds * len(fuzzing.PARSERS), None
    yield "Parsers: crashes and hangs", found, 0


def figures(wanted):
    for part in wanted.parts:
        if part == "parsers":
            yield from parsers(wanted.rounds, wanted.seed)
        elif part == "gateway":
            from bench.bad_input import gateway

            with tempfile.TemporaryDirectory() as folder:
                yield from gateway.figures(Path(folder))
        else:
            from bench.bad_input import servers

            with tempfile.TemporaryDirectory() as folder:
                yield from getattr(servers, part)(Path(folder), wanted.examples, wanted.seed)


if __name__ == "__main__":
    reader = argparse.ArgumentParser(usage=__doc__)
    reader.add_argument("parts", nargs="*", default=PARTS)
    for option, default in (("--rounds", 2000), ("--examples", 15), ("--seed", 1)):
        reader.add_argument(option, type=int, default=default)
    wanted = reader.parse_args()
    if set(wanted.parts) - set(PARTS):
        reader.error(f"the parts are {', '.join(PARTS)}")
    if set(wanted.parts) != {"parsers"} and _WALLED not in os.environ:
        wall_in()
    report(figures(wanted))
