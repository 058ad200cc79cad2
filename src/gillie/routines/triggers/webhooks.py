"""Messages by which other programs start a routine, and the keys that sign them."""

from collections.abc import Mapping
from urllib.parse import unquote_plus

from gillie.core.errors import GillieError
from gillie.core.labels import UNTRUSTED
from gillie.core.records import Json
from gillie.home.locks import lock
from gillie.routines.events import Routine
from gillie.routines.firing import Firing, Overflow
from gillie.routines.office import Office
from gillie.routines.routines import Routines
from gillie.routines.shelf import Item
from gillie.routines.triggers import filters, signatures
from gillie.routines.triggers.signatures import Refused
from gillie.routines.triggers.watches import fitted, key_of
from gillie.sentinel.scrubbing import Scrubber
from gillie.text.decoding import decode, is_text
from gillie.wire.listening import address_at

LARGEST = 1_000_000


class Webhooks:
    def __init__(self, office: Office, routines: Routines, firing: Firing) -> None:
        self._office, self._journal, self._routines, self._firing = office, office.journal, routines, firing
        self._vault = office.sentinel.handles.vault

    def access(self, name: str, *, anew: bool = False, address: str = "") -> Json:
        """{url, key}, for the owner alone. `address` is the daemon's, where the caller knows it."""
        item = self._routines.get(name)
        if not item.here:
            raise self._office.elsewhere(item.id, item.home)
        if not self._find(item.id):
            raise GillieError(
                f"No webhook starts that routine: run gillie routine edit {item.id} --when webhook."
            )
        with lock(self._journal.home.lock("webhooks")):
            if anew or not self._vault.get(_secret(item.id)):
                self._vault.set(_secret(item.id), signatures.new_key())
            key = self._vault.get(_secret(item.id))
        return {"url": f"{address or self._address()}/api/hooks/{item.id}", "key": key}

    def receive(self, name: str, headers: Mapping[str, str], body: bytes) -> bool:
        """True once it is on disk, and False if a filter drops it. Raises `Refused`."""
        item = self._find(name)
        # A routine that does not exist is refused like any other whose key the sender lacks.
        key = self._vault.get(_secret(item.id if item else "")) or signatures.new_key()
        mark = signatures.verify(key, headers, body, self._journal.now())
        assert item
        assert item.now.trigger
        if item.now.state != "on":
            raise Refused(423, f"That routine is switched off: run gillie routine on {item.id}.")
        text = text_of(headers, body)
        data = filters.as_json(text)
        if headers.get("x-github-event") == "ping" or not filters.admits(item.now.trigger, text, data):
            return False
        scrub = Scrubber({}, lambda: (each.value for each in self._vault.all().values()))
        cause = cause_of(text, data)
        try:
            # What lies far beyond the cut cannot reach a model, and would take long to scrub.
            new = self._firing.trigger(
                item.id, key_of("webhook", mark), fitted(scrub(cause[:50_000])), UNTRUSTED
            )
        except Overflow as error:
            raise Refused(429, str(error)) from None
        if not new:
            raise Refused(409, "That message has been accepted before: give a new one a new id or body.")
        return True

    def drop_keys(self) -> None:
        """Of the routines that are removed, forgotten, or started otherwise by now."""
        db = self._journal.db
        for (name,) in db.run("SELECT routine FROM keyed"):
            if not self._find(name):
                self._vault.delete(_secret(name))
                db.run("DELETE FROM keyed WHERE routine = ?", (name,))

    def _find(self, name: str) -> Item[Routine] | None:
        item = self._routines.shelf.find(name)
        trigger = item.now.trigger if item and item.here and item.now.state != "removed" else None
        return item if trigger and trigger.kind == "webhook" else None

    def _address(self) -> str:
        home, server = self._journal.home, self._office.settings().server
        if home.has_daemon() and home.address.exists():
            return home.address.read_text().strip()
        return address_at(server.host, server.port)


def _secret(routine: str) -> str:
    return f"webhook:{routine}"


def cause_of(text: str, data: object) -> str:
    shown = filters.written(data) if isinstance(data, dict | list) else text
    return f"A webhook, with this body:\n{shown}" if shown.strip() else "A webhook, with no body."


def text_of(headers: Mapping[str, str], body: bytes) -> str:
    if not is_text(body[:16_384]):
        return f"[{len(body):,} bytes that are not text]"
    text = decode(body, headers.get("content-type", "").partition("charset=")[2].partition(";")[0])
    # Unless it is set to JSON, GitHub sends its JSON as a form's one field.
    in_form = signatures.GITHUB in headers and text.startswith("payload=")
    return unquote_plus(text.removeprefix("payload=")) if in_form else text
