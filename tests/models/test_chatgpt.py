import asyncio

import pytest

from gillie.core.errors import ModelError
from tests.support.chatgpt import CLIENT, ChatGpt
from tests.support.providers import Secrets, called, events, plain, result, user


@pytest.fixture
def service(provider):
    return ChatGpt(provider)


@pytest.fixture
def start(connect, service, closed_port):
    """Clients of one home. The settings hold an address and a key that the plan must not use."""
    vault = Secrets()
    return lambda: connect(
        "chatgpt:gpt-x", environment=service.environment, secrets=vault, base_url=closed_port, api_key="other"
    )


async def sign_in(client, service, **changes):
    url, finished = await client.models.reach.plan.begin()
    await service.approve(url, **changes)
    await finished


async def test_the_first_sign_in_registers_and_later_ones_keep_the_client_and_host(start, service, tmp_path):
    await sign_in(start(), service)
    first = service.asked
    assert (first["client_id"], first["agent_name_hint"]) == ("dynamic_agent_client", "Gillie")
    assert first["redirect_uri"].startswith("http://127.0.0.1:")
    await sign_in(start(), service)
    assert (service.asked["client_id"], "agent_name_hint" in service.asked) == (CLIENT, False)
    assert service.asked["ext_agent_host_id"] == first["ext_agent_host_id"]
    assert service.asked["state"] != first["state"]
    assert not [path for path in tmp_path.rglob("*.json") if "access-" in path.read_text()]


async def test_requests_keep_to_what_a_plan_allows_and_cost_nothing(start, service, provider):
    client = start()
    await sign_in(client, service)
    reply = await client.ask(user("hi"), called("a"), result("a"))
    assert (reply.message.text, reply.cost) == ("OK", 0)
    body = provider.last
    assert (body["store"], body["stream"], "max_output_tokens" in body) == (False, True, False)
    (group,) = body["tools"]
    assert (group["type"], group["tools"][0]["name"]) == ("namespace", "read_file")
    assert body["input"][1]["namespace"] == group["name"]


async def test_a_visit_with_the_wrong_state_does_not_use_up_the_attempt(start, service):
    plan = start().models.reach.plan
    url, finished = await plan.begin()
    assert await service.approve(url, state="guessed") == 400
    assert await service.approve(url) == 200
    await finished
    assert plan.signed_in


@pytest.mark.parametrize(
    ("changes", "fields", "words"),
    [
        ({"error": "access_denied"}, {}, "access_denied"),
        ({"client_id": ""}, {}, "did not register"),
        ({"code": "stale"}, {}, "invalid_grant"),
        ({}, {"scope": "openid email"}, "did not let Gillie use the plan"),
        ({}, {"signer": "somebody else"}, "not valid"),
        ({}, {"claims": {"nonce": "old"}}, "not valid"),
        ({}, {"claims": {"aud": f"{CLIENT}_other"}}, "not valid"),
        ({}, {"claims": {"iss": "https://example.invalid"}}, "not valid"),
        ({}, {"claims": {"exp": 1}}, "not valid"),
    ],
)
async def test_a_sign_in_that_does_not_check_out_stores_nothing(start, service, changes, fields, words):
    vars(service).update(fields)
    client = start()
    with pytest.raises(ModelError, match=words):
        await sign_in(client, service, **changes)
    assert client.secrets == {}


async def expired(start, service):
    service.lifetime = 1
    await sign_in(start(), service)
    service.lifetime = 3600


async def test_many_at_once_spend_the_refresh_token_once(start, service):
    await expired(start, service)
    service.delay = 0.1
    replies = await asyncio.gather(*(start().ask() for _ in range(4)))
    assert ([reply.message.text for reply in replies], service.issued) == (["OK"] * 4, 2)


async def test_a_renewal_is_stored_even_if_its_run_is_stopped(start, service):
    await expired(start, service)
    service.delay = 0.2
    asking = asyncio.create_task(start().ask())
    while service.issued < 2:
        await asyncio.sleep(0.01)
    asking.cancel()
    assert (await start().ask()).message.text == "OK"


async def test_a_token_that_is_refused_early_is_renewed(start, service):
    client = start()
    await sign_in(client, service)
    client.secrets["CHATGPT_TOKENS"] = client.secrets["CHATGPT_TOKENS"].replace("access-1", "revoked")
    assert ((await client.ask()).message.text, service.issued) == ("OK", 2)


async def test_a_dead_refresh_token_asks_for_a_sign_in_and_an_outage_does_not(start, service, provider):
    await expired(start, service)
    client = start()
    provider.routes["/api/accounts/oauth/token"] = plain({"error": "down"}, 503)
    with pytest.raises(ModelError, match="try again later"):
        await client.ask()
    assert client.models.reach.plan.signed_in
    provider.routes["/api/accounts/oauth/token"] = plain({"error": {"code": "refresh_token_reused"}}, 401)
    with pytest.raises(ModelError, match="sign in again"):
        await client.ask()
    assert not client.models.reach.plan.signed_in


async def test_the_plans_usage_limit_is_named_and_not_retried(start, service):
    client = start()
    await sign_in(client, service)
    error = {"code": "subscription_sharing_usage_limit_exceeded", "message": "Limit"}
    service.answer = events({"type": "response.failed", "response": {"error": error}})
    with pytest.raises(ModelError, match=r"usage limit: see https://chatgpt\.com/settings/usage"):
        await client.ask()
    assert len(client.records) == 1
