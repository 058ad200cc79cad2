"""Recall@10 on LoCoMo's conversations, through `gillie import transcript` and the daemon's search.

python -m bench.locomo [--embeddings] [NUMBER…]

It reads $GILLIE_TEST_DATA/locomo-first-five.json, or the file that --data names. Each conversation has a
home of its own. A question's score is the share of its evidence turns among the first ten results.
"""

import argparse
import contextlib
import json
import os
import re
import statistics
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from gillie.models.local.store import Store
from tests.support.product import Gillie

TARGETS = {False: 78, True: 81}
ADVERSARIAL = 5  # the category whose questions have no answer


def turns(sample):
    talk = sample["conversation"]
    for session in (name for name in talk if re.fullmatch(r"session_\d+", name)):
        time = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for turn in talk[session]:
            yield {
                "id": turn["dia_id"],
                "conversation": sample["sample_id"],
                "speaker": turn["speaker"],
                "time": time.isoformat(),
                "text": f"{turn['text']} {turn.get('blip_caption', '')}".strip(),
            }


def questions(sample):
    known = {turn["id"] for turn in turns(sample)}
    for each in sample["qa"]:
        evidence = set(re.findall(r"D\d+:\d+", " ".join(each["evidence"]))) & known
        if evidence and each["category"] != ADVERSARIAL:
            yield each["question"], evidence


def recalls(sample, embeddings):
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Gillie(Path(folder))) as gillie:
        gillie.env |= {"GILLIE_TIMEZONE": "UTC", "GILLIE_MODELS": str(Store(os.environ).root)}
        transcript = Path(folder) / "transcript.jsonl"
        transcript.write_text("\n".join(map(json.dumps, turns(sample))))
        gillie.json("import", "transcript", transcript)
        if embeddings:
            gillie.json("model", "pull", "embeddings", timeout=600)
            searched = gillie.run("memory", "search", "anything at all")  # which fills in the vectors
            assert not searched.stderr, searched.stderr
        daemon = gillie.serve()
        for question, evidence in questions(sample):
            answer = daemon.http.get("/api/memory/search", params={"q": question, "limit": 10})
            yield len(evidence & {hit["id"] for hit in answer.raise_for_status().json()}) / len(evidence)


def show(name, scores, more=""):
    print(f"{name:<18}{len(scores):>5} questions  {100 * statistics.fmean(scores):5.1f}{more}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", type=int, help="the conversations, from 1; by default all")
    parser.add_argument("--embeddings", action="store_true", help="with the local model")
    parser.add_argument(
        "--data", default=Path(os.environ.get("GILLIE_TEST_DATA", ""), "locomo-first-five.json")
    )
    options = parser.parse_args()
    if not Path(options.data).is_file():
        sys.exit(f"There is no {options.data}: set GILLIE_TEST_DATA, or name LoCoMo's file with --data.")
    scores, target = [], TARGETS[options.embeddings]
    for number, sample in enumerate(json.loads(Path(options.data).read_text(encoding="utf-8")), 1):
        if number in (options.numbers or [number]):
            own = list(recalls(sample, options.embeddings))
            show(f"conversation {number}", own)
            scores += own
    missed = 100 * statistics.fmean(scores) < target
    show("recall@10", scores, f"  at least {target}{', MISSED' if missed else ''}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
