"""Questions a day over a scripted week in one conversation: python -m bench.week. They must not grow."""

import asyncio
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from bench.report import report
from tests.support.week import live


def figures():
    for mode in ("cautious", "balanced", "hands-off"):
        with tempfile.TemporaryDirectory() as folder:
            days = asyncio.run(live(Path(folder), mode))
        counts = [rules.total() for rules, _ in days]
        for number, (rules, calls) in enumerate(days, 1):
            yield f"{mode}: questions on day {number}, in {calls} calls", rules.total(), None
        for rule, count in sum((rules for rules, _ in days), Counter()).most_common():
            yield f"  in the week by {rule}", count, None
        yield f"{mode}: greatest rise from one day to the next", max(b - a for a, b in pairwise(counts)), 0


if __name__ == "__main__":
    report(figures())
