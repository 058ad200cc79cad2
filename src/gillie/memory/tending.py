"""Memory's part in the daemon's rounds. With nothing new, it only looks."""

import asyncio
import itertools
import logging
from collections.abc import Callable

from gillie.agent.conversations import Conversations
from gillie.core.errors import GillieError
from gillie.core.messages import Model
from gillie.memory import learning
from gillie.memory.service import Memory

ROUND_SECONDS = 1
ROUNDS_BETWEEN_DIARIES = 30  # the diary has a file a day, so it is looked through less often
QUIET_SECONDS = 300  # before the learning pass, so that it reads many messages at once
LONGEST_PAUSE = 6 * 3600

log = logging.getLogger(__name__)


class Tending:
    def __init__(self, memory: Memory, model: Model, spent_today: Callable[[], float]) -> None:
        self._memory, self._model, self._spent_today = memory, model, spent_today
        self._conversations = Conversations(memory.journal)
        self._failures, self._not_before = 0, 0.0

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._follow_files())
            group.create_task(self._keep_learning())

    async def _follow_files(self) -> None:
        for number in itertools.count():
            try:
                self._memory.notes.sync(diary=number % ROUNDS_BETWEEN_DIARIES == 0)
                if number % ROUNDS_BETWEEN_DIARIES == 0:
                    self._memory.finish_forgetting()
                self._memory.search.catch_up()
            except GillieError as error:
                log.warning("%s", error)
            await asyncio.sleep(ROUND_SECONDS)

    async def _keep_learning(self) -> None:
        while True:
            await asyncio.sleep(QUIET_SECONDS / 10)
            await self.learn_if_quiet()

    async def learn_if_quiet(self) -> None:
        try:
            if self._is_time():
                await learning.learn(self._memory, self._model)
                self._failures = 0
        except GillieError as error:
            log.warning("Nothing could be learnt just now. %s", error)
            self._failures += 1
            self._not_before = self._memory.journal.now() + min(
                QUIET_SECONDS * 2**self._failures, LONGEST_PAUSE
            )

    def _is_time(self) -> bool:
        memory, settings, now = self._memory, self._memory.settings(), self._memory.journal.now()
        newest = memory.journal.db.value("SELECT clock FROM memory_unread ORDER BY position DESC LIMIT 1")
        if newest is None or now < max((newest >> 16) / 1000 + QUIET_SECONDS, self._not_before):
            return False
        if not settings.memory.learn:  # what is said while it is off is not read later either
            learning.skip(memory)
            return False
        busy = any(run.status == "running" for run in self._conversations.open_runs())
        allowed = not self._conversations.paused() and self._spent_today() < settings.limits.day_dollars
        return allowed and not busy
