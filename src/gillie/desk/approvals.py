"""What waits for the owner's yes, on this device or on another."""

from gillie.app import App
from gillie.core.actions import Scope
from gillie.core.authority import PERSON
from gillie.core.charters import whole
from gillie.core.errors import NotFound
from gillie.sentinel.approvals import Approval

PHONE = "phone:"  # and its seat, where an answer came from an app that the relay served


def waiting(app: App, conversation: str | None = None) -> list[Approval]:
    """With those of the conversation's sub-agents, and of its calls on other devices."""
    afar = [e for e in _afar(app) if conversation in (None, e.conversation, whole(e.conversation))]
    return [*app.sentinel.approvals.open(conversation), *afar]


def find(app: App, name: str) -> Approval:
    for each in waiting(app):
        if each.asked.id == name.strip().lower():
            return each
    raise NotFound("That request is no longer open: gillie approvals lists those that are.")


def settle(
    app: App, name: str, approved: bool, scope: Scope = Scope.ONCE, by: str = "", hours: float | None = None
) -> tuple[Approval, Scope]:
    """As `Approvals.settle`. The answer to another device's request is queued for it."""
    for each in _afar(app):
        if each.asked.id == name.strip().lower():
            phone = by.removeprefix(PHONE) if by.startswith(PHONE) else ""
            person = by.removeprefix(PERSON) if by.startswith(PERSON) else ""
            app.devices.asking.answer(each, approved, scope, hours, phone, person)
            return each, scope if approved and each.asked.verdict.reach else Scope.ONCE
    return app.sentinel.approvals.settle(name, approved, scope, by, hours)


def _afar(app: App) -> list[Approval]:
    return app.devices.asking.open() if app.journal.db.value("SELECT 1 FROM device_asks") else []
