import copy
import json

import pytest

from gillie.wire import sealing
from tests.support.relay import Member

ODD = [
    None,
    True,
    -1,
    1.5,
    10**400,
    2**63,
    float("nan"),
    float("inf"),
    "",
    "\0",
    "\ud800",
    "ü",
    "A",
    [],
    [[]],
    {},
]
BODIES = [b"\xff", b"[]", b"null", b"{", b"[" * 100_000, b'{"wait":' + b"9" * 5000 + b"}"]


def variants(value):
    """The value, with each of its parts in turn replaced by each odd one."""
    yield from ODD
    for place in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for part in variants(value[place]):
            changed = copy.copy(value)
            changed[place] = part
            yield changed


def assert_plain(response):
    assert response.status_code < 500, response.request.content[:200]
    assert response.status_code == 200 or response.json().keys() >= {"error", "code"}


async def test_no_field_of_any_route_breaks_it(post):
    post.restart(address_rate=0, seats=1000, signup="token")
    first, new = await post.account(post.token), Member(post.client)
    guest, key = await first.reserve(), sealing.signing_key(new.key)
    await first.send(first, b"so that no poll waits")
    for seat, signer, what, fields in (
        (new.seat, new.invitation, "signup", {"invite": new.invite, "key": key, "token": "x"}),
        (guest.seat, guest.invitation, "join", {"key": key}),
        (
            first.seat,
            first.key,
            "invite",
            {"invite": new.invite, "admin": True, "seconds": 9, "welcome": "w"},
        ),
        (first.seat, first.key, "send", {"letters": [{"to": first.seat, "number": 1, "body": "AAAA"}]}),
        (first.seat, first.key, "receive", {"done": [1], "wait": 0}),
        (first.seat, first.key, "remove", {"seat": guest.seat}),
    ):
        for body in (*BODIES, *variants(fields)):
            assert_plain(await post.raw(seat, signer, what, body))
    assert (await first.bodies())[0] == b"so that no poll waits"


async def test_no_field_of_a_lent_call_breaks_it(post, model):
    post.restart(lend_url=model.url, lend_models="m", lend_tokens=10**9)
    token = (await (await post.account()).ask("lend"))["token"]
    part = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    call = {"model": "m", "messages": [{"content": [part]}], "tools": [{"type": "function"}], "max_tokens": 9}
    for body in (*BODIES, *(json.dumps(each) for each in variants(call))):
        headers = {"Authorization": f"Bearer {token}"}
        assert_plain(await post.http.post("/v1/model/chat/completions", content=body, headers=headers))


@pytest.mark.parametrize(
    "header",
    [b"", b"Gillie", b"Gillie a.b.c", b"Basic \xff", b"Basic /w==", b"Bearer \xfc", b"Gillie " + b"9" * 9000],
    ids=range(7),
)
async def test_an_odd_sign_in_is_refused(post, header):
    for method, path in (
        ("POST", "/v1/send"),
        ("POST", "/v1/remove"),
        ("POST", "/v1/join"),
        ("GET", "/metrics"),
    ):
        assert (await post.http.request(method, path, headers={"Authorization": header})).status_code == 401


@pytest.mark.parametrize(
    "path", ["/v2/send", "/v1/send", "/%00", "/%2e%2e/site.py", "/relay.db", "/" + "a" * 999], ids=range(6)
)
async def test_other_paths_lead_nowhere(post, path):
    for method in ("GET", "PUT"):
        assert (await post.http.request(method, path)).json()["code"] == "route"


async def test_what_is_too_large_is_refused_whole(post, refused):
    first = await post.account()
    await refused(first.send(first, b"small", bytes(4_200_000)), "large", "4 MB")
    await refused(first.send(first, bytes(3_500_000), bytes(3_500_000)), "large")
    await refused(first.ask("send", letters=[[]] * 600_000), "large")

    async def endless():
        while True:
            yield bytes(100_000)

    headers = post.signed(first.seat, first.key, "send", b"")
    assert (await post.http.post("/v1/send", content=endless(), headers=headers)).status_code == 413
    assert await first.bodies() == []


async def test_the_operator_gets_a_description_that_is_read_from_the_routes(post):
    assert (await post.http.get("/openapi.json")).status_code == 401
    paths = (await post.http.get("/openapi.json", headers=post.operator)).json()["paths"]

    def shape(what):
        return paths[f"/v1/{what}"]["post"]["requestBody"]["content"]["application/json"]["schema"]

    assert (list(shape("signup")["properties"]), shape("signup")["required"]) == (
        ["invite", "key", "token"],
        ["invite", "key"],
    )
    assert shape("invite")["required"] == ["invite", "seconds", "welcome"]
    assert shape("invite")["properties"]["welcome"]["maxLength"] == 500_000
    letters = shape("send")["properties"]["letters"]
    assert (letters["maxItems"], letters["items"]["required"]) == (10_000, ["body", "number", "to"])
    assert shape("receive")["properties"]["done"]["items"]["type"] == "integer"
    assert shape("remove")["required"] == ["seat"]
    assert paths["/health"]["get"]["security"] == []
    assert paths["/v1/send"]["post"]["security"] == [{"signature": []}]
