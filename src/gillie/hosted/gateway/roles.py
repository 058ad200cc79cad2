"""Shared agents. A role is a home with instructions and approvers, and mail or webhooks start its work."""

import json
import time
from collections.abc import Mapping, Sequence

from gillie.core.errors import GillieError, NotFound
from gillie.core.records import Json, new_id, well_formed
from gillie.hosted.gateway.people import BUDGET, People, checked_budget, free_name, plain
from gillie.hosted.homes import Homes
from gillie.routines.office import checked
from gillie.routines.routines import LONGEST_INSTRUCTIONS
from gillie.routines.triggers import filters, signatures, webhooks
from gillie.routines.triggers.signatures import Refused
from gillie.routines.triggers.watches import fitted, key_of

MOST_WAITING = 1_000

# Its budget is its one limit.
_SETTINGS = {"background.day_dollars": 1_000_000, "background.day_runs": 1_000_000}


class Roles:
    def __init__(self, homes: Homes) -> None:
        self._homes, self._database, self._people = homes, homes.database, People(homes)

    def add(self, name: str, instructions: str, approvers: Sequence[str], dollars: float) -> str:
        """Gives its home."""
        name, approvers = free_name(self._homes, name), self._known(approvers)
        instructions = checked(instructions, "A role's instructions", LONGEST_INSTRUCTIONS)
        home = self._homes.create(_SETTINGS | {BUDGET: checked_budget(dollars)})
        self._database.run("INSERT INTO hosted.roles VALUES (%s, %s) ON CONFLICT DO NOTHING", (home, name))
        self.set_approvers(home, approvers)
        self.instruct(home, instructions)
        self._homes.post(home, "found")
        return home

    def home_of(self, name: str) -> str:
        if home := self._database.value("SELECT home FROM hosted.roles WHERE name = %s", (plain(name),)):
            return str(home)
        raise NotFound(f"There is no role {plain(name)}: gillie host role lists them.")

    def listed(self, home: str | None = None) -> list[Json]:
        rows = self._database.run(
            "SELECT name, home, ARRAY(SELECT person FROM hosted.approvers WHERE role = r.home ORDER BY 1), "
            "webhook IS NOT NULL, mailbox, trouble, "
            "(SELECT count(*) FROM hosted.causes c WHERE c.home = r.home AND body IS NOT NULL) "
            "FROM hosted.roles r WHERE home = coalesce(%s, home) ORDER BY name",
            (home,),
        )
        names = ("name", "home", "approvers", "webhook", "mailbox", "trouble", "waiting")
        roles = [dict(zip(names, row, strict=True)) for row in rows]
        return [
            each | {"mailbox": each["mailbox"] and self.mailbox(each["home"], each["mailbox"])["address"]}
            for each in roles
        ]

    def instruct(self, home: str, instructions: str) -> None:
        instructions = checked(instructions, "A role's instructions", LONGEST_INSTRUCTIONS)
        name = self._database.value("SELECT name FROM hosted.roles WHERE home = %s", (home,))
        self._homes.post(home, "appoint", name=name, instructions=instructions)

    def set_approvers(self, home: str, names: Sequence[str]) -> None:
        self._database.run(
            "WITH gone AS (DELETE FROM hosted.approvers WHERE role = %(home)s AND person != ALL(%(names)s)) "
            "INSERT INTO hosted.approvers SELECT unnest(%(names)s::text[]), %(home)s ON CONFLICT DO NOTHING",
            {"home": home, "names": self._known(names)},
        )

    def set_webhook(self, home: str, key: str | None) -> None:
        sealed = key and self._homes.key(home).seal("webhook", key.encode())
        self._database.run("UPDATE hosted.roles SET webhook = %s WHERE home = %s", (sealed, home))

    def webhook_key(self, home: str) -> str | None:
        sealed = self._database.value("SELECT webhook FROM hosted.roles WHERE home = %s", (home,))
        return self._homes.key(home).open("webhook", sealed).decode() if sealed else None

    def set_mailbox(self, home: str, values: Mapping[str, str] | None, cursor: str = "") -> None:
        """A new password keeps the place in the same mailbox, so what came meanwhile is not passed over."""
        query = "SELECT mailbox, cursor FROM hosted.roles WHERE home = %s AND mailbox IS NOT NULL"
        for old, place in self._database.run(query, (home,)):
            if values and self.mailbox(home, old)["address"].lower() == values["address"].lower():
                cursor = place
        sealed = values and self._homes.key(home).seal("mailbox", json.dumps(values).encode())
        query = "UPDATE hosted.roles SET mailbox = %s, cursor = %s, trouble = '' WHERE home = %s"
        self._database.run(query, (sealed, cursor, home))

    def mailbox(self, home: str, sealed: bytes) -> dict[str, str]:
        return dict(json.loads(self._homes.key(home).open("mailbox", sealed)))

    def receive(self, home: str, headers: Mapping[str, str], body: bytes) -> bool:
        """As `Webhooks.receive`. The signature is checked here, so a bad one reaches no queue or worker."""
        mark = signatures.verify(self.webhook_key(home) or signatures.new_key(), headers, body, time.time())
        if headers.get("x-github-event") == "ping":
            return False
        text = webhooks.text_of(headers, body)
        if not self.queue(home, key_of("webhook", mark), webhooks.cause_of(text, filters.as_json(text))):
            raise Refused(409, "That message has been accepted before: give a new one a new id or body.")
        return True

    def queue(self, home: str, key: str, cause: str) -> bool:
        """False if the key has been here before. The order that wakes the role commits with it."""
        if self.waiting(home) >= MOST_WAITING:
            raise Refused(429, f"{MOST_WAITING:,} messages wait for that role already: try again later.")
        sealing, order = self._homes.key(home), new_id(20)
        rows = self._database.run(
            "WITH new AS (INSERT INTO hosted.causes SELECT home, %(key)s, %(cause)s FROM hosted.roles "
            "WHERE home = %(home)s ON CONFLICT DO NOTHING RETURNING home), "
            "woken AS (INSERT INTO hosted.orders SELECT %(order)s, home, %(wake)s FROM new) "
            "SELECT pg_notify('hosted_home', home)::text FROM new",
            {
                "home": home,
                "key": key,
                "cause": sealing.seal(f"cause {key}", well_formed(fitted(cause)).encode()),
                "order": order,
                "wake": sealing.seal(f"order {order}", b'{"what": "wake", "fields": {}}'),
            },
        )
        return bool(rows)

    def waiting(self, home: str) -> int:
        query = "SELECT count(*) FROM hosted.causes WHERE home = %s AND body IS NOT NULL"
        return int(self._database.value(query, (home,)))

    def _known(self, names: Sequence[str]) -> list[str]:
        if not names:
            raise GillieError("A role needs someone to approve: name at least one person.")
        return [self._people.known(each) for each in names]
