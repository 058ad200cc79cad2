"""Values and patterns that cost little to define. The usual ways cost an eighth of the start-up time."""

import dataclasses
import importlib
import re
from typing import Any, AnyStr, TypeVar, cast, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def frozen(cls: type[T]) -> type[T]:
    """A dataclass that the type checker keeps unchanged. It compiles one method instead of six."""
    for name, method in (("__eq__", _equal), ("__hash__", _hash), ("__repr__", _shown)):
        if name not in vars(cls):
            setattr(cls, name, method)
    cls.__doc__ = cls.__doc__ or cls.__name__  # or one is made from its signature, which is slow
    return dataclasses.dataclass(cls, eq=False, repr=False, slots=True)


def lazy_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """A regular expression that is compiled when one of its methods is first used."""
    return cast("re.Pattern[AnyStr]", _Pattern(source, flags))


class Late:
    """A module that is imported when one of its names is first used."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self._module), name)


class _Pattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def _compared(value: Any) -> list[Any]:
    return [getattr(value, each.name) for each in dataclasses.fields(value) if each.compare]


def _equal(self: object, other: object) -> bool:
    return self is other or (type(self) is type(other) and _compared(self) == _compared(other))


def _hash(self: object) -> int:
    return hash(tuple(_compared(self)))


def _shown(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in dataclasses.fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"
