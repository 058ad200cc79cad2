"""The browsers that take Web Push. Whoever has a subscription can push to it, so they are in the vault."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Annotated, Protocol

from pydantic import Field

from gillie.core.errors import GillieError, StorageError
from gillie.core.records import Record
from gillie.home.files import storing
from gillie.home.folder import Home

PREFIX = "push:"
# How a holder's name begins. A phone's goes on with its seat, and a browser's with the mark of its token.
PHONE, BROWSER = "phone-", "browser-"
MOST = 20

Short = Annotated[str, Field(max_length=200)]


class Secrets(Protocol):
    def all(self) -> Mapping[str, tuple[str, str]]:
        """By name: the value, and the only host that it may be sent to."""

    def set(self, name: str, value: str) -> None: ...

    def delete(self, name: str) -> None: ...


class Subscription(Record):
    endpoint: Annotated[str, Field(max_length=2_000)]
    p256dh: Short
    auth: Short
    key: Short  # VAPID's private one. The browser makes it, so that it fits on each of the owner's computers
    site: Short = ""  # where the app was opened, which a push service wants as a contact


def signed_in_with(token: str) -> str:
    return f"{BROWSER}{hashlib.sha256(token.encode()).hexdigest()[:8]}-"


def is_welcome(home: Home, is_paired: Callable[[str], bool], holder: str) -> bool:
    """A phone while it is paired, and a browser while its token holds."""
    if holder.startswith(PHONE):
        return is_paired(holder.removeprefix(PHONE))
    with storing(home.token):
        token = home.token.read_text().strip() if home.token.exists() else ""
    return holder.startswith(signed_in_with(token))


class Subscriptions:
    def __init__(
        self, secrets: Secrets, environment: Mapping[str, str], is_welcome: Callable[[str], bool]
    ) -> None:
        self._secrets, self._is_welcome = secrets, is_welcome
        self.own_service = environment.get("GILLIE_PUSH_SERVICE", "").rstrip("/")

    def all(self) -> dict[str, Subscription]:
        """By holder. That of a revoked phone, or of a browser that was signed out, is erased on the way."""
        found = {}
        for name, (value, _) in list(self._secrets.all().items()):
            if not name.startswith(PREFIX):
                continue
            holder = name.removeprefix(PREFIX)
            if not self._is_welcome(holder):
                self.remove(holder)
            else:
                found[holder] = Subscription.model_validate(json.loads(value))
        return found

    def any(self) -> bool:
        """A vault that is locked for now must not keep a message from the other channels."""
        try:
            return bool(self.all())
        except StorageError:
            return False

    def put(self, holder: str, subscription: Subscription) -> None:
        from gillie.outbox import webpush

        webpush.check(subscription, self.own_service)
        known = self.all()
        if holder not in known and len(known) >= MOST:
            raise GillieError(f"{MOST} browsers get notifications already: switch them off in one of those.")
        if known.get(holder) != subscription:
            self._secrets.set(PREFIX + holder, subscription.model_dump_json())

    def remove(self, holder: str) -> None:
        self._secrets.delete(PREFIX + holder)
