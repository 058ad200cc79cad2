"""The home's one event in the journal."""

from gillie.core.events import Payload


class HomeChanged(Payload):
    """Recorded only where a routine waits for it."""

    type = "home.changed"
    worded = True
    entity: str
    name: str
    was: str
    state: str
    unit: str = ""
    call: str = ""  # Gillie's own that brought it about, so that no routine starts itself
