"""The pages of a hosted Gillie, and who reaches them."""

import asyncio
import csv
import io
import json
import time
from pathlib import Path

import psycopg
import pytest

from gillie.app import App
from gillie.core.errors import GillieError
from gillie.desk import devices
from gillie.hosted.gateway import words
from gillie.hosted.gateway.site import ROUTES
from tests.support.gateway import Visitor, new_gateway, person
from tests.support.kernel import until
from tests.support.scripted import call

pytestmark = pytest.mark.timeout(300)

PHRASE = "heliotrope-marmalade-4417"
MARKUP = '<script>alert(1)</script><img src=x onerror="alert(2)">'

# Every route, with a form that works for whoever may use it. Erasing comes last.
OF_MEMBERS = {
    "GET /homes/{home}": {},
    "GET /homes/{home}/version": {},
    "GET /homes/{home}/tasks": {},
    "GET /homes/{home}/spending": {},
    "GET /homes/{home}/usage.{format}": {},
    "GET /homes/{home}/audit": {},
    "GET /homes/{home}/audit.{format}": {},
    "POST /homes/{home}/messages": {"text": "Hello"},
    "POST /homes/{home}/tasks": {"task": "none", "text": "Hello"},
    "POST /homes/{home}/answers": {"approval": "none", "answer": "approve"},
}
OF_OWNERS = {
    "GET /homes/{home}/devices": {},
    "GET /homes/{home}/settings": {},
    "POST /homes/{home}/join": {"code": "none"},
    "POST /homes/{home}/found": {},
    "POST /homes/{home}/invitations": {"kind": "phone"},
    "POST /homes/{home}/zone": {"zone": "Asia/Tokyo"},
    "POST /homes/{home}/erase": {"name": "ann"},
}
# What each other route answers to someone who is signed in, and to someone who is not.
OF_ALL = {
    "GET /": (200, 200),
    "GET /assets/{name}": (200, 200),
    "GET /health": (200, 200),
    "GET /metrics": (401, 401),
    "GET /sign-in": (404, 404),
    "GET /callback": (404, 404),
    "GET /invitations/{token}": (410, 410),
    "POST /invitations/{token}": (410, 403),
    "POST /hooks/{home}": (401, 401),
    "POST /sign-out": (303, 401),
}


async def walk(visitor, routes, home, **more):
    statuses = {}
    for route, form in routes.items():
        method, path = route.format(home=home, format="csv", name="page.css", token="made-up").split()
        answer = await (visitor.get(path) if method == "GET" else visitor.post(path, **form | more))
        statuses[route] = answer.status_code, answer.text
    return statuses


def test_the_walk_covers_every_route_and_so_does_the_manual():
    served = {f"{method} {each.path}" for each in ROUTES for method in each.methods - {"HEAD"}}
    assert served == {*OF_MEMBERS, *OF_OWNERS, *OF_ALL}
    manual = (Path(__file__).parents[2] / "docs" / "hosting-people.md").read_text(encoding="utf-8")
    assert [each for each in OF_ALL if each.split()[1].partition("{")[0] not in manual] == []


async def test_no_route_lets_another_person_an_ex_approver_or_nobody_reach_a_home(local, gateway, working):
    ann, bob, eve = [await person(gateway, name) for name in ("ann", "bob", "eve")]
    role = gateway.roles.add("support", f"Know {PHRASE}", ["ann", "eve"], 5)
    for home in (ann.id, role):
        await ann.post(f"/homes/{home}/messages", text=PHRASE)
    assert PHRASE in await eve.text(f"/homes/{role}")
    gateway.roles.set_approvers(role, ["ann"])
    await until(local.is_asleep, 60)
    state = "SELECT *, (SELECT count(*) FROM hosted.orders) FROM hosted.homes ORDER BY id"
    before = local.database.run(state)

    for name, visitor, status in (("bob", bob, 404), ("eve", eve, 404), ("", Visitor(gateway), 401)):
        for home in (ann.id, role, "0" * 20, "%00"):
            for route, answer in (await walk(visitor, OF_MEMBERS | OF_OWNERS, home, name=name)).items():
                assert (route, answer[0], PHRASE in answer[1]) == (route, status, False)
        for route, (got, text) in (await walk(visitor, {each: {} for each in OF_ALL}, role)).items():
            assert (route, got) == (route, OF_ALL[route][not name])
            assert not any(each in text for each in (PHRASE, ann.id, role))
    assert {status for status, _ in (await walk(ann, OF_OWNERS, role)).values()} == {404}
    posts = {route: form for route, form in (OF_MEMBERS | OF_OWNERS).items() if route.startswith("POST")}
    assert {status for status, _ in (await walk(ann, posts, ann.id, csrf=bob.csrf)).values()} == {403}
    abroad = {"headers": {"Origin": "https://other.test"}, "data": {"csrf": ann.csrf, "name": "ann"}}
    assert (await ann.http.post(f"{ann.home}/erase", **abroad)).status_code == 403
    assert local.database.run(state) == before  # nothing was changed, and no home was even woken

    allowed = await walk(ann, OF_MEMBERS | OF_OWNERS, ann.id)
    refused = {route.rpartition("/")[2]: got for route, (got, _) in allowed.items() if got >= 400}
    assert refused == {"tasks": 400, "answers": 409, "join": 400}


async def test_a_link_works_once_and_in_time_and_sessions_end_on_every_gateway(local, gateway):
    ann, other = await person(gateway, "ann"), new_gateway(local)
    token, _ = gateway.people.invite("ann", 1)
    await Visitor(gateway).page(f"/invitations/{token}")  # as a chat app's preview does
    phone, tablet = await Visitor(other).accept(token), Visitor(other)
    assert (await tablet.get(f"/invitations/{token}")).status_code == 410
    late, _ = gateway.people.invite("ann", -1)
    assert (await phone.post(f"/invitations/{late}")).status_code == 410
    session = ann.http.cookies["__Host-gillie-hosted-session"]
    assert not any(each.encode() in local.stored() for each in (token, late, session))

    await phone.post("/sign-out", everywhere="yes")
    assert (await ann.get(f"{ann.home}/spending")).status_code == 401
    await tablet.accept(gateway.people.invite("ann", 1)[0])
    answer = await tablet.get(f"{ann.home}/spending")
    assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert (answer.status_code, answer.headers["cache-control"]) == (200, "no-store")
    local.database.run("UPDATE hosted.sessions SET until = now()")
    assert (await tablet.get(f"{ann.home}/spending")).status_code == 401


async def test_another_sites_form_signs_nobody_out_and_puts_no_words_on_a_page(gateway):
    """A browser sends it without the cookie, and takes any cookie that the answer sets."""
    ann, browser = await person(gateway, "ann"), Visitor(gateway).http
    for path in (f"{ann.home}/messages", "/invitations/made-up", "/sign-out"):
        answer = await browser.post(path, data={"text": PHRASE}, headers={"Origin": "https://other.test"})
        assert (answer.status_code, PHRASE in answer.text, dict(answer.cookies)) == (403, False, {})
    gateway.people.sign_out_everywhere("ann")
    answer = await ann.post(f"{ann.home}/messages", text=PHRASE)  # her own words are not lost
    assert (answer.status_code, PHRASE in answer.text) == (401, True)


async def test_a_database_that_only_reads_is_an_outage_from_which_the_gateway_comes_back(local, gateway):
    """As a standby is, until it is promoted."""
    ann, name = await person(gateway, "ann"), local.url.rpartition("/")[2]
    with psycopg.connect(local.url, autocommit=True) as operator:
        operator.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        local.database.close()
        assert (await ann.post(f"{ann.home}/zone", zone="UTC")).status_code == 503
        operator.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
    assert (await ann.post(f"{ann.home}/zone", zone="UTC")).status_code == 303


def test_what_another_gateway_did_a_moment_before_is_a_refusal(gateway):
    people = gateway.people
    ann, bob = (people.invite(people.add(name), 1)[0] for name in ("ann", "bob"))
    people.accept(ann, "https://issuer.test", "first")
    with pytest.raises(GillieError, match="at the same moment"):
        people.accept(bob, "https://issuer.test", "first")
    assert people.invited(bob) == "bob"
    people.remove("ann")
    with pytest.raises(GillieError, match="at the same moment"):
        people.sign_in("ann", 1)


async def test_the_chat_keeps_text_as_text_and_an_open_page_lets_its_home_sleep(local, gateway, working):
    ann = await person(gateway, "ann")
    local.model.say(call("remind", when="in 3 hours", text=MARKUP), f"{MARKUP}\u202e!")
    for _ in range(2):  # a form that is sent twice is one message
        await ann.post(f"{ann.home}/messages", text=MARKUP, key="once")
    await until(local.is_asleep, 60)

    for path in ("/tasks", "/audit", ""):
        page = await ann.page(ann.home + path)
        assert "<script>alert(1)" in page.text_content()
        assert page.xpath("//main//script | //main//img") == []
    assert page.xpath("//*[@class='said']/p/text()") == [MARKUP]
    assert page.find_class("reply")[0].text == f"{MARKUP}[U+202E]!"
    await until(local.is_asleep, 60)
    fences = local.database.run("SELECT fence FROM hosted.homes")
    shown = int(page.get_element_by_id("live").get("data-version"))
    assert (await ann.get(f"{ann.home}/version")).json() == {"version": shown}
    assert (local.is_asleep(), local.database.run("SELECT fence FROM hosted.homes")) == (True, fences)
    assert "今天已用 $0.20，预算 $5.00" in await ann.text(f"{ann.home}/spending?language=zh-CN")


async def test_a_tasks_question_is_answered_and_the_task_cancelled_on_the_page(local, gateway, laptop):
    home = await local.pair(laptop)
    ann = await person(gateway, "ann")
    local.database.run("UPDATE hosted.people SET home = %s", (home,))
    tasks, page = laptop.app.work.tasks, f"/homes/{home}/tasks"
    task = tasks.start(tasks.draft("Book a table", ["Find one"]))
    laptop.app.devices.handing.move(task.id, "brain", now=True)
    local.model.say(call("ask_owner", question="For how many?"), call("ask_owner", question="At what time?"))
    await laptop.tend()
    await local.exchange(home, laptop)

    async def served(request):
        asking = asyncio.create_task(request)
        while not asking.done():
            await asyncio.sleep(0.01)
            await local.settle(home)
        return await asking

    assert "For how many?" in await served(ann.text(page))
    await served(ann.post(page, task=task.id, text="Four people"))
    assert "Four people" in str(local.model.requests[-1])
    assert "At what time?" in await served(ann.text(page))
    await served(ann.post(page, task=task.id, cancel="yes"))
    assert "Book a table cancelled" in await served(ann.text(page))
    await laptop.sync()
    said = laptop.app.journal.select("conversation = ? AND type = 'owner.message'", (task.id,))
    assert [each.payload.by for each in said] == ["person:ann"]


async def test_with_no_worker_a_message_is_kept_and_a_look_is_not(local, monkeypatch):
    monkeypatch.setattr("gillie.hosted.gateway.service.PATIENCE_SECONDS", 0.05)
    ann = await person(new_gateway(local), "ann")
    assert (await ann.get(ann.home)).status_code == 503
    assert (await ann.post(f"{ann.home}/messages", text="Hello")).status_code == 202
    assert local.database.value("SELECT count(*) FROM hosted.orders") == 1
    await local.settle(ann.id)
    assert (await local.last_run(ann.id))["said"] == [{"text": "Hello", "by": "person:ann"}]


async def test_no_time_zone_brings_a_new_budget(local, gateway, monkeypatch):
    """At 16:00 UTC a new day has begun in Tokyo since 14:00."""
    ann, real, day = await person(gateway, "ann", dollars=0.05), time.time, time.time() // 86_400 + 2

    async def ask_at(hour):
        shift = day * 86_400 + hour * 3600 - real()
        monkeypatch.setitem(App.__init__.__kwdefaults__, "now", lambda: real() + shift)
        await local.say(ann.id, "Hello")
        return (await local.last_run(ann.id))["status"]

    assert await ask_at(14) == "done"
    assert (await ann.post(f"{ann.home}/zone", zone="../../etc")).status_code == 400
    await ann.post(f"{ann.home}/zone", zone="Asia/Tokyo")
    assert await ask_at(16) == "failed"
    assert (await local.last_run(ann.id))["started"].endswith("+09:00")
    assert await ask_at(25) == "done"


async def test_pairing_by_the_page_and_erasing_which_leaves_the_laptop_alone(local, gateway, working, laptop):
    ann = await person(gateway, "ann")
    assert devices.BRAIN_WARNING in await ann.text(f"{ann.home}/devices")
    made = await laptop.app.devices.pairing.invite(local.relay.url, name="laptop", hosted=True)
    await laptop.connect()
    assert (await ann.post(f"{ann.home}/join", code=made.code)).status_code == 303
    await until(laptop.app.devices.roster.others, 60)
    assert "laptop" in await ann.text(f"{ann.home}/devices")
    async with asyncio.timeout(60):
        while {each["state"] for each in (await devices.listed(laptop.app))["devices"]} != {"this", "asleep"}:
            await asyncio.sleep(0.05)

    assert (await ann.post(f"{ann.home}/erase", name="bob")).status_code == 400
    assert (await ann.post(f"{ann.home}/erase", name="Ann")).status_code == 200
    assert (await ann.get(ann.home)).status_code == 404
    await until(lambda: not local.database.value("SELECT count(*) FROM hosted.homes"), 60)
    await until(lambda: not laptop.app.devices.roster.others(), 60)
    assert local.database.run("SELECT seat FROM relay.seats") == [(laptop.seat,)]


async def test_a_long_audit_trail_comes_whole_and_holds_no_formula(local, gateway, working, monkeypatch):
    monkeypatch.setattr("gillie.hosted.trail.PAGE", 2)
    monkeypatch.setattr("gillie.hosted.gateway.reports.PAGE", 2)
    ann, names = await person(gateway, "ann"), ["=cmd|calc", "+1;@SUM(A1)", "-2"]
    local.model.say([call(each) for each in names], "None worked.")
    await ann.post(f"{ann.home}/messages", text="Try")
    await until(local.is_asleep, 60)

    rows = [json.loads(line) for line in (await ann.get(f"{ann.home}/audit.jsonl")).text.splitlines()]
    assert [(e["tool"], e["asked_by"], e["outcome"]) for e in rows] == [
        *((each, "person:ann", "failed") for each in names),
        ("", "person:ann", "done"),
    ]
    table = csv.DictReader(io.StringIO((await ann.get(f"{ann.home}/audit.csv")).content.decode("utf-8-sig")))
    assert [each["tool"] for each in table] == ["'=cmd|calc", "'+1;'@SUM(A1)", "'-2", ""]
    [older] = (await ann.page(f"{ann.home}/audit")).xpath("//a[.='Older']/@href")
    assert "=cmd|calc" in await ann.text(f"{ann.home}/audit{older}")

    days = "SELECT %s, date '2020-01-01' + n, 'old', 1, 1, 1, 1 FROM generate_series(0, 3) n"
    local.database.run(f"INSERT INTO hosted.usage {days}", (ann.id,))
    bills = map(json.loads, (await ann.get(f"{ann.home}/usage.jsonl")).text.splitlines())
    assert sum(each["dollars"] for each in bills) == pytest.approx(4.2)


async def test_metrics_need_their_token_and_name_nobody(gateway, monkeypatch):
    monkeypatch.setenv("GILLIE_HOSTED_METRICS_TOKEN", "only for metrics")
    ann = await person(gateway, "ann")
    await ann.page(f"{ann.home}/spending")
    assert (await ann.get("/metrics", headers={"Authorization": "Bearer other"})).status_code == 401
    text = (await ann.get("/metrics", headers={"Authorization": "Bearer only for metrics"})).text
    assert 'gillie_gateway_requests_total{route="spending",status="200"} 1.0' in text
    assert ("gillie_homes 1.0" in text, ann.id in text) == (True, False)


def test_every_sentence_is_in_chinese_and_the_app_warns_in_the_same_words():
    english, chinese = map(words.of, words.LANGUAGES)
    assert [name for name, text in chinese.items() if text.isascii()] == ["other_language"]
    assert [name for name in english if english[name].count("{}") != chinese[name].count("{}")] == []
    for folder, said in (("en", english), ("zh", chinese)):
        source = Path(__file__).parents[2] / "web" / "src" / "i18n" / folder / "devices.ts"
        assert said["brain_warning"] in source.read_text(encoding="utf-8")
