"""Warnings on the NL2Bash corpus: GILLIE_TEST_DATA=FOLDER python -m bench.commands. Nothing is run."""

import hashlib
import os
import statistics
import sys
import time
import tomllib
from pathlib import Path

from bench.report import report
from gillie.sentinel.warnings import UNREADABLE, about_command

CORPUS = "nl2bash-commands.txt"
SHA256 = "7028d2a7bd55870f13cb7d5c76fdcecad0129a46fbe89a856133c241e82f548e"


def corpus():
    """The commands, or None if they are not at hand."""
    folder = os.environ.get("GILLIE_TEST_DATA")
    if not folder or not (path := Path(folder, CORPUS)).is_file():
        return None
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise ValueError(f"{path} is not the file that was labelled. Its SHA-256 must be {SHA256}.")
    return data.decode().removesuffix("\n").split("\n")


def figures(commands):
    warnings, seconds = [], []
    for command in commands:
        start = time.perf_counter()
        warnings.append(about_command(command))
        seconds.append(time.perf_counter() - start)
    yield "commands classified", len(commands), None
    yield "unreadable, %", 100 * sum(UNREADABLE in each for each in warnings) / len(commands), None
    yield "median time, µs", statistics.median(seconds) * 1e6, None
    labels = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    warned = {}
    for label, numbers in labels.items():
        warned[label] = 100 * statistics.mean(bool(warnings[number - 1]) for number in numbers)
        yield f"model-labelled as {label}", len(numbers), None
    yield "destructive, with no warning, %", 100 - warned["destructive"], 5
    yield "only reading, with a warning, %", warned["reads"], 3
    yield "other, with a warning, %", warned["other"], None


if __name__ == "__main__":
    report(figures(corpus() or sys.exit(f"Set GILLIE_TEST_DATA to a folder that holds {CORPUS}.")))
