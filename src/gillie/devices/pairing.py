"""Inviting, joining, revoking and leaving."""

import contextlib
import re
import socket
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import ValidationError

from gillie.core.errors import GillieError
from gillie.core.records import new_id
from gillie.devices import keys
from gillie.devices.keys import Keys
from gillie.devices.members import LONGEST_NAME, Kind, Member, checked_name, plain_name
from gillie.devices.parts import Parts
from gillie.wire import sealing
from gillie.wire.relay import Turned, Unreachable

MINUTES, MOST_MINUTES = 15, 1_440

_BRAIN = "b"
_MARK = "/#pair="
_NO_CODE = "That is no pairing code: paste all of what gillie device invite printed."


class Invited(NamedTuple):
    code: str
    seat: str
    expires: float


class Pairing:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._journal, self._roster, self._post = parts, parts.journal, parts.roster, parts.post
        self._vault = parts.sentinel.handles.vault

    async def invite(
        self,
        relay: str = "",
        kind: Kind = "computer",
        *,
        token: str = "",
        name: str = "",
        minutes: float = MINUTES,
        hosted: bool = False,
    ) -> Invited:
        """The first invitation opens an account, with `token`, and gives this device its `name`.

        Only a hosted brain takes a `hosted` code, and it takes no other, so none is invited unawares.
        """
        if not 1 <= minutes <= MOST_MINUTES:
            raise GillieError(
                f"A code lasts from 1 to {MOST_MINUTES:,} minutes: give a number in that range."
            )
        await self.have_account(relay, token, name)
        me, secret = self._computer("invite"), (_BRAIN if hosted else kind[0]) + new_id(26)
        made, expires = sealing.invitation(secret), self._journal.now() + minutes * 60
        shares = kind == "computer" and self._parts.settings().devices.sync
        member = _seat(made, kind).model_copy(
            update={"hosted": hosted, "by": me.seat, "since": self._journal.heads() if shares else {}}
        )
        welcome = sealing.lock(
            made.welcome, {"members": [e.record() for e in (*self._roster.members(), member)]}
        )
        reserved = {"invite": member.invite, "admin": kind == "computer", "seconds": int(minutes * 60)}
        await self._post.ask("invite", reserved | {"welcome": welcome})
        with self._journal.db.transaction():
            self._roster.put(member)
            with self._roster.changing(member.seat) as link:
                link.box, link.known, link.expires = sealing.box_key(made.box), {}, expires
        return Invited(self._roster.paired().relay + _MARK + secret, member.seat, expires)

    async def join(self, code: str, name: str = "", *, hosted_at: str = "") -> Member:
        """A hosted brain names the one relay that it works with."""
        relay, secret = _read_code(code)
        _check_hosting(relay, secret, hosted_at)
        name, made = _own_name(name), sealing.invitation(secret)
        seat = _seat(made, "computer").seat
        if self._roster.pairing() and (self._roster.others() or self._roster.find(seat)):
            raise GillieError(
                "This device is paired already: use the code on the new one, or gillie device leave."
            )
        if self._roster.pairing():  # it has only made invitations that nobody took
            await self.leave(force=True)
        own = self._keys_for(seat, made)
        fields = {"key": sealing.signing_key(own.signing)}
        try:
            answer = await self._post.relay(relay).ask(seat, made.signing, "join", fields)
            welcome = sealing.unlock(made.welcome, str(answer.get("welcome")))
            members = [Member.model_validate(each) for each in welcome["members"]]
        except Turned as refusal:
            if refusal.code != "unknown":
                raise
            raise GillieError(
                "That code is used, expired or mistyped: make another with gillie device invite."
            ) from None
        except (sealing.Forged, ValidationError, KeyError):
            raise GillieError(
                "The relay's welcome is not the one that was left there: use another relay."
            ) from None
        [invited] = [each for each in members if each.seat == seat]
        self._begin(relay, invited, made, own, name, members)
        return self._roster.me

    def rename(self, name: str) -> None:
        if (name := checked_name(name)) in (
            each.name for each in self._roster.members() if each != self._roster.me
        ):
            raise GillieError(f"Another device is or was called {name}: choose another name.")
        self._roster.describe_me(name)

    async def revoke(self, name: str) -> Member:
        """It holds here at once, also if the relay cannot be told yet. Its work comes to this device."""
        member, me = self._roster.named(name), self._computer("revoke")
        if member.seat == me.seat:
            raise GillieError("That is this device: use gillie device leave.")
        with self._journal.db.transaction():
            for each in self._roster.members():
                if each.seat == member.seat or (each.by == member.seat and not (each.card or each.revoked)):
                    self._roster.put(each.model_copy(update={"revoked": True}))
            with self._roster.changing(member.seat) as link:
                link.inherits = True
            if (home := self._roster.at_home(member.journal)) and home.revoked:
                self._parts.homes.take_all(member.journal)
            self._parts.inherit()
        try:
            await self._parts.exchange.connect()
            await self._parts.exchange.send()
        except GillieError as error:
            raise GillieError(
                f"It is revoked here, and the others are told once that is possible. {error}"
            ) from None
        return member

    async def leave(self, *, force: bool = False) -> None:
        """All that this device has stays on it. With `force`, it leaves though nobody can be told."""
        me = self._roster.me
        with contextlib.suppress(*[GillieError] * force), _unless_shut_out():
            await self._parts.exchange.send()
            farewell = {"type": "hello", "members": [me.record() | {"revoked": True}]}
            await self._post.seats()  # nothing is queued for a relay that is down
            for member in self._roster.others():
                self._post.queue(member.seat, farewell)
            await self._post.flush()
            await self._post.ask("remove", {"seat": me.seat})
        self._end()

    async def close_account(self) -> None:
        """The relay erases all that it has. The other devices keep their data, and are shut out."""
        self._computer("delete the account")
        await self._post.ask("close", {})
        self._end()

    async def have_account(self, relay: str, token: str, name: str, *, hosted: bool = False) -> None:
        if pairing := self._roster.pairing():
            if relay and _address(relay) != pairing.relay:
                raise GillieError(
                    f"This device uses the relay at {pairing.relay}: leave --relay out, or leave it first."
                )
            if name:
                self.rename(name)
            return
        if not relay:
            raise GillieError("The first invitation needs a relay: give its address with --relay.")
        relay, name, made = _address(relay), _own_name(name), sealing.invitation(new_id(26))
        member = _seat(made, "computer").model_copy(update={"hosted": hosted})
        own = self._keys_for(member.seat, made)
        fields = {"invite": member.invite, "key": sealing.signing_key(own.signing), "token": token}
        await self._post.relay(relay).ask(member.seat, made.signing, "signup", fields)
        self._begin(relay, member, made, own, name, [])

    def _keys_for(self, seat: str, made: sealing.Invitation) -> Keys:
        """On disk before the relay hears of them, so that the same code works again after a crash."""
        own = keys.stored(self._vault)
        if own is None or own.seat != seat:
            own = Keys(seat, sealing.new_key(), [sealing.new_key(), made.box])
            keys.store(self._vault, own)
        return own

    def _begin(
        self,
        relay: str,
        invited: Member,
        made: sealing.Invitation,
        own: Keys,
        name: str,
        members: list[Member],
    ) -> None:
        card = sealing.statement(made.signing, "card", {"key": sealing.signing_key(own.signing)})
        me = invited.merged(invited.model_copy(update={"card": card}))
        with self._journal.db.transaction():
            self._roster.begin(relay, me, members)
            self._parts.homes.claim()
            taken = {each.name for each in self._roster.others()}
            names = (f"{name[: LONGEST_NAME - 4]}-{number}" if number > 1 else name for number in count(1))
            self._roster.describe_me(next(each for each in names if each not in taken))

    def _end(self) -> None:
        self._roster.end()
        self._vault.delete(keys.NAME)

    def _computer(self, verb: str) -> Member:
        if (me := self._roster.me).kind != "computer":
            raise GillieError(f"A device that only lends its hands cannot {verb}: do that on a computer.")
        return me


@contextlib.contextmanager
def _unless_shut_out() -> Iterator[None]:
    try:
        yield
    except Turned as refusal:
        if refusal.code != "unknown":
            raise
    except Unreachable as error:
        raise GillieError(f"{error} To leave without telling the others, add --force.") from None


def _seat(made: sealing.Invitation, kind: Kind) -> Member:
    key = sealing.signing_key(made.signing)
    return Member(seat=sealing.seat_of(key), invite=key, kind=kind)


def _own_name(name: str) -> str:
    return checked_name(name) if name else plain_name(socket.gethostname().partition(".")[0]) or "computer"


def _address(url: str) -> str:
    url = url.strip().rstrip("/")
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        plain = len(url) < 500 and url.isprintable() and not re.search(r"[\s?#@]", url)
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise GillieError("That is no relay's address: give one such as https://relay.example.org.")


def _check_hosting(relay: str, secret: str, hosted_at: str) -> None:
    if not hosted_at and secret[0] == _BRAIN:
        raise GillieError("That code is for a hosted brain: paste it on your operator's page.")
    if hosted_at and secret[0] != _BRAIN:
        raise GillieError(
            "That code is for a device of your own: make one with gillie device invite --brain."
        )
    if hosted_at and relay != _address(hosted_at):
        raise GillieError(f"This brain works only with the relay at {hosted_at}: pair your devices there.")


def _read_code(code: str) -> tuple[str, str]:
    """As it was pasted, perhaps in quotes or over two lines."""
    relay, mark, secret = re.sub(r"[\s\u200b\ufeff]", "", code[:2_000]).strip("\"'<>“”‘’.").partition(_MARK)
    if not (mark and re.fullmatch("[bchp][0-9a-z]{26}", secret := secret.lower())):
        raise GillieError(_NO_CODE)
    if secret[0] == "p":
        raise GillieError("That code is for a phone: open it in the phone's browser.")
    return _address(relay), secret
