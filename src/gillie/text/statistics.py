"""How likely each code page is. chardet's tables take 30 MB, so it lives in a child that ends when idle."""

import contextlib
import json
import subprocess
import sys
import threading
from collections.abc import Sequence

from gillie import children

IDLE_SECONDS = 5


class _Child:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[str] | None = None
        self._timer: threading.Timer | None = None

    def scores(self, sample: bytes, candidates: Sequence[str]) -> dict[str, float]:
        """Empty where the child cannot run, since decoding must never fail."""
        with self._lock:
            try:
                return dict(json.loads(self._ask(json.dumps([sample.hex(), candidates]))))
            except (OSError, ValueError):
                self._end()
                return {}

    def _ask(self, line: str) -> str:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(IDLE_SECONDS, self._end)
        self._timer.daemon = True
        self._timer.start()
        self._process = self._process or subprocess.Popen(
            children.command(__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=children.bare_environment(),
            text=True,
        )
        assert self._process.stdin
        assert self._process.stdout
        print(line, file=self._process.stdin, flush=True)
        return str(self._process.stdout.readline())

    def _end(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            process, self._process = self._process, None
            if process:
                process.communicate()


scores = _Child().scores


def _serve() -> None:
    import chardet

    for line in sys.stdin:
        sample, candidates = json.loads(line)
        found = chardet.detect_all(
            bytes.fromhex(sample), ignore_threshold=True, include_encodings=candidates, compat_names=False
        )
        print(json.dumps({each["encoding"] or "": each["confidence"] for each in found}), flush=True)


if __name__ == "__main__":
    _serve()
