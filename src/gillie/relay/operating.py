"""The operator's page and the metrics. They show counts, and nothing that a member wrote."""

import base64
import hashlib
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from gillie.relay.asking import Refusal, body_of
from gillie.relay.door import Door
from gillie.relay.office import DAY, Office
from gillie.relay.store import Account, Loan
from gillie.relay.tokens import derived, same

LARGEST_FORM = 1000

_STYLE = (
    ":root{color-scheme:light dark}body{font:16px/1.5 system-ui,sans-serif;max-width:56rem;margin:2rem auto;"
    "padding:0 1rem}div{overflow-x:auto}table{border-collapse:collapse;width:100%}button{font:inherit}"
    "td,th{text-align:left;padding:.4rem 1rem .4rem 0;border-bottom:1px solid #8885;white-space:nowrap}"
)
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class Operator:
    def __init__(self, office: Office, door: Door, answers: Counter[tuple[str, int]]) -> None:
        self._office, self._door, self._answers = office, door, answers
        self._proof = derived(office.token, "form")

    async def page(self, request: Request) -> Response:
        await self.admit(request)
        office, (accounts, letters, loans) = self._office, await self._office.store.do(self._holdings)
        signup = "is open to anyone" if office.options.signup == "open" else "needs your token"
        heads = ("Account", "Opened", "Last seen", "Seats", "Waiting", "Erase for good")
        return HTMLResponse(
            '<!doctype html><html lang="en"><meta charset="utf-8"><title>Gillie relay</title>'
            f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style><h1>Gillie relay</h1>'
            f"<p>Accounts: {len(accounts):,} of {office.options.accounts:,}. "
            f"Devices connected: {office.presence.connected():,}. "
            f"Letters waiting: {letters:,}. Sign-up {signup}.</p><h2>Accounts</h2>"
            + _table(heads, map(self._row, accounts), "None yet: run gillie device invite on a computer.")
            + self._lending(loans),
            headers={"Content-Security-Policy": _POLICY},
        )

    async def delete(self, request: Request) -> Response:
        scheme = await self.admit(request)
        form = dict(parse_qsl((await body_of(request, LARGEST_FORM)).decode(errors="replace")))
        # A browser adds the password to another site's form too.
        if scheme != "bearer" and not same(form.get("proof", ""), self._proof):
            raise Refusal("token", "That form is not from the operator's page: open /operator again.")
        account = form.get("account", "")
        if not (account.isalnum() and await self._office.delete(account)):
            raise Refusal("route", "There is no such account: see /operator for those there are.")
        return RedirectResponse("../operator", 303)

    async def metrics(self, request: Request) -> Response:
        await self.admit(request)
        office, (accounts, letters, loans) = self._office, await self._office.store.do(self._holdings)
        answers = {f'{{route="{path}",status="{status}"}}': n for (path, status), n in self._answers.items()}
        series: dict[str, dict[str, float]] = {
            "accounts": {"": len(accounts)},
            "seats": {"": sum(each.seats for each in accounts)},
            "connected": {"": office.presence.connected()},
            "waiting_letters": {"": letters},
            "waiting_bytes": {"": sum(each.bytes for each in accounts)},
            "lent_tokens": {"": sum(each.input + each.output for each in loans)},
            "lent_dollars": {"": sum(each.cost for each in loans)},
            "letters_total": {
                f'{{result="{each}"}}': office.letters[each] for each in ("ok", "gone", "full")
            },
            "requests_total": dict(answers),
        }
        lines = []
        for name, values in series.items():
            lines.append(f"# TYPE gillie_relay_{name} {'counter' if name.endswith('_total') else 'gauge'}\n")
            lines += (f"gillie_relay_{name}{labels} {value}\n" for labels, value in values.items())
        return Response("".join(lines), media_type="text/plain; version=0.0.4")

    async def admit(self, request: Request) -> str:
        """By a bearer token, or by a password under any name. Gives which it was."""
        address = self._door.address(request)
        self._door.by_address.check(address)
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic":
            try:
                given = base64.b64decode(given).decode().partition(":")[2]
            except ValueError:
                given = ""
        if not same(given.strip(), self._office.token):
            self._door.by_address.take(address)
            raise Refusal("operator", "This needs the operator's token: gillie relay token prints it.")
        await self._office.catch_up()
        return scheme.lower()

    def _row(self, account: Account) -> Sequence[str]:
        form = (
            '<form method="post" action="operator/delete">'
            f'<input type="hidden" name="account" value="{account.id}">'
            f'<input type="hidden" name="proof" value="{self._proof}">'
            '<label><input type="checkbox" required> I am sure</label> <button>Delete</button></form>'
        )
        size = f"{account.bytes / 1e6:,.1f} MB"
        return account.id[:12], _day(account.opened), _day(account.seen), str(account.seats), size, form

    def _holdings(self) -> tuple[list[Account], int, list[Loan]]:
        store, since = self._office.store, self._office.now() - self._office.options.lend_days * DAY
        return store.accounts(), store.count("letters"), store.ledger(since)

    def _lending(self, loans: list[Loan]) -> str:
        options = self._office.options
        if not options.lend_url:
            return ""
        allowance = (
            f"${options.lend_dollars:g}" if options.lend_dollars else f"{options.lend_tokens:,} tokens"
        )
        warning = " Sign-up is open, so anyone can take one allowance after another."
        heads = ("Account", "Model", "Calls", "Estimated", "Tokens in", "Tokens out", "Cost")
        rows = (
            (
                each.account[:12],
                escape(each.model),
                *(f"{number:,}" for number in (each.calls, each.estimated, each.input, each.output)),
                f"${each.cost:,.4f}",
            )
            for each in loans
        )
        return (
            "<h2>Your model key</h2><p><strong>Calls with the lent key are readable by this relay.</strong> "
            "It keeps their model, tokens and cost, and none of their content. "
            f"Each account may use {allowance} in {options.lend_days:g} days."
            f"{warning if options.signup == 'open' else ''}</p>"
        ) + _table(heads, rows, "No calls in that time.")


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]], empty: str) -> str:
    body = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
    return f"<div><table><tr><th>{'<th>'.join(heads)}{body}</table></div>" if body else f"<p>{empty}</p>"


def _day(moment: float | None) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment)) if moment else "never"
