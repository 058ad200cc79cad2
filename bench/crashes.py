"""The crash test at length: python -m bench.crashes [KILLS] [SEED]. Any loss or repeat is an error."""

import contextlib
import sys
import tempfile
from pathlib import Path

from bench.report import report
from tests.support.crashes import Trial


def crashes(kills=500, seed=2):
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Trial(Path(folder), seed)) as trial:
        found = trial.run(kills)
    yield "kills", found["kills"], None
    yield "runs, all finished with nothing lost or repeated", found["runs"], None
    yield from (
        (f"changes that ended {name}", count, None) for name, count in found["outcomes"].most_common()
    )
    yield from ((f"kills after {name}", count, None) for name, count in found["after"].most_common())


if __name__ == "__main__":
    report(crashes(*map(int, sys.argv[1:])))
