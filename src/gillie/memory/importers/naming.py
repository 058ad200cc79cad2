"""Ids for messages that came without one."""

from collections import Counter

from gillie.memory import wording


class Ids:
    """Made from the message and not from its line, so that they are the same in a file that has grown."""

    def __init__(self) -> None:
        self._repeats: Counter[str] = Counter()

    def of(self, *parts: object) -> str:
        name = wording.mark(*map(str, parts))[:10]
        self._repeats[name] += 1
        return f"{name}-{self._repeats[name]}"
