"""The end of a wait for a time, or for sub-agents."""

from collections.abc import Callable

from gillie.agent.conversations import Conversations, Run
from gillie.agent.delegating import report
from gillie.agent.turns import clock_time
from gillie.core.events import Woken
from gillie.journal.store import Journal


class Waking:
    def __init__(self, journal: Journal, conversations: Conversations, zone: Callable[[], str]) -> None:
        self._journal, self._conversations, self._zone = journal, conversations, zone

    def wake(self, run: Run) -> bool:
        """Let a waiting run go on if its time has come, or all its sub-agents have ended."""
        if not self._is_due(run):
            return False
        with self._journal.db.transaction():
            if self._is_due(run := self._conversations.run(run.id)):
                parts = [
                    part for part in self._conversations.parts(run.id) if part.ended and not part.reported
                ]
                for part in parts:
                    report(self._journal, self._conversations, run, part)
                if not parts:
                    now = clock_time(self._journal.now(), self._zone())
                    woken = Woken(text=f"The wait is over. It is {now}.")
                    self._journal.append(woken, conversation=run.conversation, run=run.id)
        return True

    def _is_due(self, run: Run) -> bool:
        if run.status != "waiting" or self._conversations.paused(run.conversation):
            return False
        if run.alarm is not None:
            return run.alarm <= self._journal.now()
        parts = [part for part in self._conversations.parts(run.id) if not part.reported]
        return bool(parts) and all(part.ended for part in parts)
