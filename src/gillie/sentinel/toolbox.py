"""All the tools that there are just now. Some come and go while Gillie runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence, ValuesView
from functools import cache
from operator import is_not

from gillie.core.tools import Tool

Supply = Callable[[], Sequence[Tool]]  # asked often; it gives the very same object until something changes


def while_set_up(is_set_up: Callable[[], object], make: Callable[[], Sequence[Tool]]) -> Supply:
    """The tools are made when they are first wanted, so until then they cost no import."""
    made = cache(make)
    return lambda: made() if is_set_up() else ()


class Toolbox(Mapping[str, Tool]):
    """A supplied tool never takes the place of one of Gillie's own, or of one from an earlier supply."""

    def __init__(self, own: Sequence[Tool], supplies: Sequence[Supply] = ()) -> None:
        self._own, self._supplies = {tool.name: tool for tool in own}, supplies
        self._supplied: list[Sequence[Tool]] = [() for _ in supplies]
        self._all = self._own

    def __getitem__(self, name: str) -> Tool:
        return self._own.get(name) or self._now()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._now())

    def __len__(self) -> int:
        return len(self._now())

    def values(self) -> ValuesView[Tool]:
        return self._now().values()

    def _now(self) -> dict[str, Tool]:
        supplied = [supply() for supply in self._supplies]
        if any(map(is_not, supplied, self._supplied)):
            self._supplied, self._all = supplied, dict(self._own)
            for tool in (each for tools in supplied for each in tools):
                self._all.setdefault(tool.name, tool)
        return self._all
