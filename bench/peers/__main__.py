"""python -m bench.peers FOLDER [NAME…]

Installs the agents into FOLDER, or only those named and Gillie. It then measures them inside bubblewrap,
with no network but their own loopback, so that none reports home or waits for the internet.
"""

import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from bench.peers import measures
from bench.peers.agents import AGENTS
from bench.report import report

ROUNDS = 5
INSIDE = "--inside"

# Each row, and the most that Gillie may have of the best peer's figure.
TARGETS = {
    "first request, characters": 1 / 3,
    "start to first request, s": 0.45,
    "reply to next request, ms": 0.6,
    "idle daemon, PSS MiB": 0.65,
    "installed, MiB": 0.9,
}


def measure(agents):
    """The agents take turns, so that a change in the machine's speed falls on all alike."""
    sizes, starts, gaps = defaultdict(list), defaultdict(list), defaultdict(list)
    for _ in range(ROUNDS):
        for agent in agents:
            size, seconds = measures.first_request(agent)
            sizes[agent].append(size)
            starts[agent].append(seconds)
            gaps[agent] += measures.steps(agent)
    for agent in agents:
        medians = [statistics.median(each[agent]) for each in (sizes, starts, gaps)]
        yield [*medians, measures.idle(agent), measures.installed(agent)]


def compare(agents):
    rows = dict(zip(TARGETS, zip(*measure(agents), strict=True), strict=True))
    print(f"{'':<28}", *(f"{agent.name:>13}" for agent in agents))
    for name, figures in rows.items():
        print(f"{name:<28}", *(f"{figure:>13,.2f}" for figure in figures))
    report(
        (f"{name}: share of the best peer's", own / min(peers), round(TARGETS[name], 3))
        for name, (own, *peers) in rows.items()
    )


def main(folder, *names):
    wanted = {"gillie", *names} - {INSIDE}
    agents = [kind(Path(folder).resolve()) for kind in AGENTS if kind.name in wanted or len(wanted) == 1]
    if INSIDE in names:
        compare(agents)
    for agent in agents:
        agent.install()
    offline = ("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc")
    again = (sys.executable, "-m", "bench.peers", folder, *names, INSIDE)
    sys.exit(subprocess.call([*offline, "--die-with-parent", *again]))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
