"""The check that every skill loads."""

import asyncio

from gillie.core.probes import Finding, Probe, Visit
from gillie.core.words import counted
from gillie.hands.kit import Kit

MOST_NAMED = 3


def probes(kit: Kit, visit: Visit) -> list[Probe]:
    async def skills() -> Finding:
        if not (kit.home.root / "skills").exists():
            return Finding("ok", "There are none.")
        from gillie.hands.skills.history import History
        from gillie.hands.skills.shelf import Shelf

        shelf = Shelf(kit)
        await asyncio.to_thread(History(shelf).recover)
        found = await asyncio.to_thread(lambda: list(shelf.all()))
        if faulty := [skill for skill in found if skill.fault]:
            named = " ".join(f"{skill.path}: {skill.fault}" for skill in faulty[:MOST_NAMED])
            return Finding("warning", f"{counted(len(faulty), 'skill')} cannot load. {named}", "malformed")
        return Finding("ok", counted(len(found), "skill"))

    return [Probe("skills", skills)]
