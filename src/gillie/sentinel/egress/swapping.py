"""Stand-ins become real values on the way to their own host, and values become stand-ins on the way back."""

import base64
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from urllib.parse import quote, unquote_to_bytes

import httpx2

from gillie.core.actions import Origin
from gillie.core.errors import ToolError
from gillie.core.handles import STAND_IN
from gillie.core.values import lazy_pattern
from gillie.sentinel.egress.messages import Answer, Headers, Request, without
from gillie.sentinel.egress.routes import Route, Unreachable, port_of
from gillie.sentinel.lending import StandIn, bare_host
from gillie.sentinel.scrubbing import HIDDEN, SHORTEST, Redactor
from gillie.sentinel.vault import Vault

_VARIABLE = lazy_pattern(r"\$(?:\{(\w+)\}|(\w+))", re.ASCII)
_URL = lazy_pattern(r"([^/]*//(?:[^/?#]*@)?)([^/?#]*)(.*)", re.DOTALL)
# With these an answer could hold a value in parts, or packed in a way that cannot be read here.
_EVASIVE = (b"accept-encoding", b"range", b"if-range", b"request-range")


def expand_url(url: str, stand_ins: Mapping[str, StandIn]) -> str:
    """With the stand-in for each `$NAME`, except in the host, which has to stay the one that is judged."""
    parts = _URL.fullmatch(url)
    return _expand(parts[1], stand_ins) + parts[2] + _expand(parts[3], stand_ins) if parts else url


def expand_header(value: str, stand_ins: Mapping[str, StandIn]) -> str:
    """The same, but a name that is no secret's is refused: it would carry whatever the model made up."""
    value, tokens = _expand(value, stand_ins), {each.token for each in stand_ins.values()}
    for word in value.split():
        if word.startswith(("$", STAND_IN)) and word not in tokens:
            known = ", ".join(f"${name} for {each.host}" for name, each in stand_ins.items())
            raise ToolError(f"There is no secret {word[:100]}. The owner has stored: {known or 'none'}.")
    return value


def _expand(text: str, stand_ins: Mapping[str, StandIn]) -> str:
    return _VARIABLE.sub(lambda at: each.token if (each := stand_ins.get(at[1] or at[2])) else at[0], text)


class Swap:
    """For one request. `request` is what really goes out, and `names` are the secrets in it."""

    def __init__(self, vault: Vault, request: Request, route: Route) -> None:
        url, self._secrets, self._method = request.url, vault.all(), request.method
        self._host = bare_host(url.raw_host.decode())
        self._own = (self._host, f"{self._host}:{port_of(url)}")
        self._unseen = url.scheme == "https" or route.private  # nobody on the way can read it
        # On any port, since another one of the same host may show what this one was given.
        self._lent = {
            name: each
            for name, each in vault.stand_ins().items()
            if re.sub(r":\d+$", "", each.host) == self._host
        }
        self.names: set[str] = set()
        self._shown: dict[str, str] = {}

        headers = [(name, self._header(value)) for name, value in _with_sign_in(request)]
        headers += self._named_headers(request)
        path = self._fill(url.raw_path, lambda value: quote(value, safe=":").encode())
        self._redactor = Redactor(self._shown | self._to_hide())
        if self._redactor:
            headers = [*without(headers, _EVASIVE), (b"Accept-Encoding", b"gzip")]
        try:
            url = url.copy_with(userinfo=b"", raw_path=path)
        except httpx2.InvalidURL:
            raise Unreachable("The address is too long with its secrets in it.") from None
        self.request = replace(request, url=url, headers=headers)

    def back(self, answer: Answer) -> Answer:
        if not (hide := self._redactor):
            return answer
        if self._method != "HEAD" and answer.status not in (204, 304):
            answer = answer.unpacked()
            answer = replace(answer, headers=without(answer.headers, (b"content-length",)))
        headers = [(hide(name), hide(value)) for name, value in without(answer.headers, (b"accept-ranges",))]
        return Answer(answer.status, hide(answer.reason), headers, hide.stream(answer.body))

    def _to_hide(self) -> dict[str, str]:
        """A short value turns up in ordinary data, so it is looked for only where it was just sent."""
        shown = dict.fromkeys(self.names, HIDDEN) | {name: each.token for name, each in self._lent.items()}
        return {
            self._secrets[name].value: text
            for name, text in shown.items()
            if name in self.names or len(self._secrets[name].value) >= SHORTEST
        }

    def _fill(self, data: bytes, written: Callable[[bytes], bytes] = bytes) -> bytes:
        for name, each in self._lent.items():
            if self._unseen and each.host in self._own and each.token.encode() in data:
                data = data.replace(each.token.encode(), written(self._secrets[name].value.encode()))
                self.names.add(name)
        return data

    def _header(self, value: bytes) -> bytes:
        if not (basic := re.fullmatch(rb"(?i)(basic +)([a-z0-9+/]+)={0,2}", value)) or len(basic[2]) % 4 == 1:
            return self._fill(value, _in_header)
        credentials = base64.b64decode(basic[2] + b"==")
        if (filled := self._fill(credentials)) == credentials:
            return value
        self._shown[base64.b64encode(filled).decode()] = base64.b64encode(credentials).decode()
        return basic[1] + base64.b64encode(filled)

    def _named_headers(self, request: Request) -> Headers:
        headers = []
        for header, name in request.secret_headers.items():
            secret = self._secrets.get(name)
            if secret and secret.host in self._own and self._unseen:
                headers.append((header.encode(), _in_header(secret.value.encode())))
                self.names.add(name)
            elif request.effect.origin == Origin.REDIRECT:
                continue
            elif secret and secret.host in self._own:
                raise Unreachable(f"The secret {name} goes to {self._host} only over https.")
            else:
                command = f"gillie secret set {name} --host {self._host}"
                raise Unreachable(f"The owner has to store a key first: {command}")
        return headers


def _with_sign_in(request: Request) -> Headers:
    """A user and password in the address travel as a header."""
    if not (userinfo := request.url.userinfo):
        return request.headers
    credentials = unquote_to_bytes(userinfo if b":" in userinfo else userinfo + b":")
    basic = (b"Authorization", b"Basic " + base64.b64encode(credentials))
    return [*without(request.headers, (b"authorization",)), basic]


def _in_header(value: bytes) -> bytes:
    if re.search(rb"[\x00-\x1f\x7f]|^ | $", value):
        raise Unreachable("The secret has a line break or stray spaces, so no header can hold it.")
    return value
