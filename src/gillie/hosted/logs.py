"""The operator's log outlasts the homes, and an exception's text may quote one of them."""

import logging
import traceback
from typing import Any


class Discreet(logging.Formatter):
    """Of an exception it gives the kind and the place."""

    def formatException(self, caught: Any) -> str:  # noqa: N802
        _, error, frames = caught
        return "".join(traceback.format_tb(frames)) + type(error).__name__

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        line = super().formatMessage(record)
        return line.partition("\n")[0] if record.name == "asyncio" else line  # it goes on to quote the task


def start() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Discreet("%(asctime)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)  # a worker says itself what failed
