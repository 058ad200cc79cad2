"""Storing what a reader found, in batches that are each whole, so that an import can simply be run again."""

import time
from collections.abc import Callable, Iterable

from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.records import well_formed
from gillie.memory import wording
from gillie.memory.events import MessageImported
from gillie.memory.importers.found import Found, Message, PassedOver
from gillie.memory.importers.report import Report
from gillie.memory.service import Memory

BATCH, BATCH_CHARACTERS = 500, 500_000


class Intake:
    def __init__(self, memory: Memory, report: Report, on_batch: Callable[[], None]) -> None:
        self._journal, self._lines = memory.journal, memory.lines
        self._report, self._on_batch = report, on_batch
        self._previewed: set[str] = set()

    def take(self, found: Iterable[Found]) -> None:
        batch: list[Message] = []
        size = 0
        for item in found:
            if isinstance(item, PassedOver):
                self._report.pass_over(*item)
            elif isinstance(item, Message):
                batch.append(item)
                size += len(item.text)
            if len(batch) >= BATCH or size >= BATCH_CHARACTERS:
                self._store(batch)
                batch, size = [], 0
        self._store(batch)

    def _store(self, batch: list[Message]) -> None:
        started = time.monotonic()
        with self._journal.db.transaction():
            for message in batch:
                self._message(message)
        time.sleep((time.monotonic() - started) / 4)
        self._on_batch()

    def _message(self, message: Message) -> None:
        report = self._report
        conversation = wording.imported_conversation(report.kind, message.conversation)
        mark = wording.mark(conversation, message.id, message.speaker, message.text)
        if self._lines.buried(mark) or self._lines.buried(conversation):
            report.forgotten += 1
        elif mark in self._previewed or self._lines.imported(mark):
            report.known += 1
        else:
            report.messages += 1
            report.conversations.add(conversation)
            if report.preview:
                self._previewed.add(mark)
                return
            said = MessageImported(
                id=well_formed(message.id),
                mark=mark,
                origin=report.kind,
                title=well_formed(message.title),
                speaker=well_formed(message.speaker),
                time=message.time or self._journal.now(),
                text=well_formed(message.text),
            )
            self._journal.append(said, PRIVATE | UNTRUSTED, conversation=conversation)
