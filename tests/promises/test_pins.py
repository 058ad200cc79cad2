"""Commands, routes, settings, tools, events and the Python interface only grow."""

import pytest

from tests.promises import pins
from tests.promises.surface import SURFACES


@pytest.mark.parametrize("surface", SURFACES)
def test_it_is_as_promised(surface):
    before, now = pins.pinned(surface), pins.gathered(SURFACES[surface]())
    faults = list(pins.broken(before, now))
    assert not faults, "\n".join(["This breaks a promise (docs/compatibility.md):", *faults])
    added = sorted(set(pins.written(now)) - set(pins.written(before)))
    assert not added, "\n".join([f"If this is to last for ever, record it with {pins.RECORD}:", *added])


@pytest.mark.parametrize(
    ("now", "fault"),
    [
        ("other: id!", "ask is gone"),
        ("ask: --json mode='a'|'b'", "ask: id is gone"),
        ("ask: --json id!=integer mode='a'", "ask: mode no longer takes 'b'"),
        ("ask: --json id!=string mode='a'|'b'", "ask: id no longer takes integer"),
        ("ask: --json=value id!=integer mode='a'|'b'", "ask: --json now needs a value"),
        ("ask: --json id!=integer mode!='a'|'b'", "ask: mode is now required"),
        ("ask: --json id!=integer mode='a'|'b' why!=string", "ask: why is now required"),
        ("ask: --json id=number mode=string more=object more.why!=string", None),
    ],
)
def test_a_break_is_told_from_an_addition(now, fault):
    before = pins.parsed(["ask: --json id!=integer mode='a'|'b'"])
    assert list(pins.broken(before, pins.parsed([now]))) == [fault] * bool(fault)
