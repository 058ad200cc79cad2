"""People, their invitations and their sessions. The database holds only hashes of the tokens."""

import hashlib
import re
import secrets
from datetime import datetime
from typing import NamedTuple

from gillie.core.errors import GillieError, NotFound
from gillie.hosted.homes import Homes

BUDGET = "limits.day_dollars"
USUAL_DOLLARS = 1.0
MOST_HOURS = 720

_INVITED = "invitation = %(token)s AND invited_until > now()"


class Place(NamedTuple):
    """A home that someone may open."""

    home: str
    role: str  # empty where it is their own


class People:
    def __init__(self, homes: Homes) -> None:
        self._homes, self._database = homes, homes.database

    def add(self, name: str) -> str:
        """The operator names them, so nobody can pass for another in a receipt."""
        name = free_name(self._homes, name)
        self._database.run("INSERT INTO hosted.people (name) VALUES (%s) ON CONFLICT DO NOTHING", (name,))
        return name

    def known(self, name: str) -> str:
        if not self._database.run("SELECT 1 FROM hosted.people WHERE name = %s", (name := plain(name),)):
            raise NotFound(f"Nobody is called {name}: gillie host homes lists them, and invite adds one.")
        return name

    def house(self, name: str, dollars: float | None) -> str:
        """Their home, which is made if they have none."""
        if not (home := self.home_of(name)):
            home = self._homes.create({BUDGET: USUAL_DOLLARS})
            self._database.run("UPDATE hosted.people SET home = %s WHERE name = %s", (home, name))
        if dollars is not None:
            self._homes.configure(home, {BUDGET: checked_budget(dollars)})
        return home

    def home_of(self, name: str) -> str:
        return str(self._database.value("SELECT home FROM hosted.people WHERE name = %s", (name,)) or "")

    def invite(self, name: str, hours: float) -> tuple[str, datetime]:
        """It takes the place of any earlier invitation."""
        token = new_token()
        until = self._database.value(
            "UPDATE hosted.people SET invitation = %s, invited_until = now() + make_interval(secs => %s) "
            "WHERE name = %s RETURNING invited_until",
            (_hashed(token), hours * 3600.0, name),
        )
        return token, until

    def invited(self, token: str) -> str | None:
        query = f"SELECT name FROM hosted.people WHERE {_INVITED}"
        name: str | None = self._database.value(query, {"token": _hashed(token)})
        return name

    def accept(self, token: str, issuer: str | None = None, subject: str | None = None) -> str | None:
        """Use the invitation up. Where it goes to another account, the earlier one's sessions end."""
        name: str | None = self._database.value(
            "WITH ended AS (DELETE FROM hosted.sessions WHERE person IN (SELECT name FROM hosted.people "
            f"WHERE {_INVITED} "
            "AND (issuer, subject) IS DISTINCT FROM (%(issuer)s::text, %(subject)s::text))) "
            "UPDATE hosted.people SET invitation = NULL, issuer = %(issuer)s, subject = %(subject)s "
            f"WHERE {_INVITED} RETURNING name",
            {"token": _hashed(token), "issuer": issuer, "subject": subject},
        )
        return name

    def with_account(self, issuer: str, subject: str) -> str | None:
        query = "SELECT name FROM hosted.people WHERE issuer = %s AND subject = %s"
        name: str | None = self._database.value(query, (issuer, subject))
        return name

    def sign_in(self, name: str, days: float) -> str:
        token = new_token()
        self._database.run(
            "WITH old AS (DELETE FROM hosted.sessions WHERE person = %(name)s AND until < now()) "
            "INSERT INTO hosted.sessions "
            "VALUES (%(token)s, %(name)s, now() + make_interval(secs => %(secs)s)) "
            "ON CONFLICT DO NOTHING",
            {"name": name, "token": _hashed(token), "secs": days * 86_400.0},
        )
        return token

    def signed_in(self, token: str) -> str:
        query = "SELECT person FROM hosted.sessions WHERE token = %s AND until > now()"
        return str(self._database.value(query, (_hashed(token),)) or "")

    def sign_out(self, token: str) -> None:
        self._database.run("DELETE FROM hosted.sessions WHERE token = %s", (_hashed(token),))

    def sign_out_everywhere(self, name: str) -> int:
        return len(self._database.run("DELETE FROM hosted.sessions WHERE person = %s RETURNING 1", (name,)))

    def places(self, name: str) -> list[Place]:
        """All that decides who reaches a home."""
        rows = self._database.run(
            "SELECT home, '' FROM hosted.people WHERE name = %(name)s AND home IS NOT NULL UNION ALL "
            "SELECT home, name FROM hosted.approvers JOIN hosted.roles ON home = role "
            "WHERE person = %(name)s ORDER BY 2",
            {"name": name},
        )
        return [Place(*row) for row in rows]

    def remove(self, name: str) -> None:
        if home := self.home_of(name):
            self._homes.erase(home)
        self._database.run("DELETE FROM hosted.people WHERE name = %s", (name,))


def new_token() -> str:
    return secrets.token_urlsafe(32)


def plain(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,39}", name := name.strip().lower()):
        raise GillieError("A name is one word of up to 40 letters, digits, dots or hyphens: try ann.lee.")
    return name


def free_name(homes: Homes, name: str) -> str:
    """People and roles share their names, so that a command needs only the name."""
    query = (
        "SELECT 1 FROM hosted.people WHERE name = %(n)s UNION SELECT 1 FROM hosted.roles WHERE name = %(n)s"
    )
    if homes.database.run(query, {"n": (name := plain(name))}):
        raise GillieError(
            f"The name {name} is taken: choose another, or invite the same person with --again."
        )
    return name


def checked_budget(dollars: float) -> float:
    if not 0 < dollars <= 1_000_000:
        raise GillieError("A budget is above 0 and up to 1,000,000 dollars a day: give one in that range.")
    return dollars


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
