"""An account's servers."""

import contextlib
from urllib.parse import urlsplit

from gillie.sources import providers
from gillie.sources.contract import Source
from gillie.wire import imap
from gillie.wire.mail import Login, Server


def is_account(source: Source) -> bool:
    return source.location.startswith(("imap://", "imaps://"))


def provider(source: Source) -> providers.Provider | None:
    return providers.for_host(urlsplit(source.location).hostname or "")


def login(source: Source, secret: str) -> Login:
    oauth, known = source.signs_in in ("google", "microsoft"), provider(source)
    advice = known.advice if known and not oauth else ""
    return Login(source.user, secret, oauth, advice or "Check the user name, and sign in again.")


def connected(source: Source, secret: str) -> contextlib.AbstractAsyncContextManager[imap.Imap]:
    return imap.connected(Server.at(source.location), login(source, secret))
