"""Bad requests for the daemon, made from its description, that reach nothing but the test's own."""

import asyncio
import json
import re
from urllib.parse import quote

from gillie.home.config import NAMES
from gillie.routines.triggers import grammar
from tests.support import samples

# They go to a vendor, a device or a program whatever they are given, or take a place or command in free form.
LEFT_OUT = re.compile(
    r"POST /api/(setup/(local|chatgpt)|voice/download|sign-ins|devices/join|channels|mcp|mcp-imports)"
    r"|POST /api/channels/\{name\}/login|\w+ /api/(phone|screen|hands)\b.*|\w+ /api/doctor"
    r"|GET /api/stream"  # it never ends
)
# Those that name no place, program or model.
SETTINGS = [
    name
    for name in NAMES
    if re.match(
        r"(limits|undo|memory|backups|retention|background|attention|mail)\.|mode$|outbox\.quiet", name
    )
]
ODD_TEXTS = [
    "",
    " ",
    "\0",
    "a\0b",
    "\ud800",
    "a\nb",
    "\"'%_*(",
    "²",
    "-1",
    "9" * 5000,
    "字" * 300,
    "a " * 3000,
]
ODD_TEXTS += ["9999-12-31", "0001-01-01", "in 99999999999 days", "{a}", "."]
ODD_NUMBERS = [0, -1, 2**31, 2**63, 10**18 - 1, 10**400, 1e308, -1e308, 1e-320, float("nan"), float("inf")]
ODD = [*ODD_TEXTS, *ODD_NUMBERS, None, True, [], {}, [""], ["\0"], [[]], {"": ""}, ["a"] * 3000]

_USUAL = {"when": "every day at 9", "until": "tomorrow", "check_in": "every monday at 9", "hours": 1}
_USUAL |= {"host": "shop.example", "site": "shop.example", "target": "notes.txt", "path": "notes.txt"}
_USUAL |= {"name": "plain", "threadId": "main", "tool": "read_file", "kind": "calendar"}


def operations(description):
    """Each with its name, as `GET /api/state`."""
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            if not LEFT_OUT.fullmatch(name := f"{method.upper()} {path}"):
                yield name, operation


class Fence:
    """Addresses become `url`, paths stay in the workspace or `folder`, and commands are dropped."""

    def __init__(self, url, folder):
        self._url, self._folder = url, folder
        (folder / "skill").mkdir(parents=True, exist_ok=True)
        (folder / "skill/SKILL.md").write_text("---\nname: plain\ndescription: A skill.\n---\nDo it.\n")
        (folder / "empty.ics").write_text("BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")

    def around(self, operation, value):
        if operation == "PATCH /api/settings" and isinstance(value, dict):
            value = {name: each for name, each in value.items() if name in SETTINGS}
        pinned = {
            **dict.fromkeys(("url", "base_url", "relay", "endpoint", "address", "server"), self._url),
            **{name: [] for name in ("command", "hosts", "downloads", "reads", "writes", "option")},
            "location": str(self._folder / "empty.ics"),
            "options": {},
            "cwd": "",
            "model": "custom:scripted",
            "provider": "custom",
        }
        # Set even where they were left out, since a default may be a vendor's address.
        always = {
            "POST /api/imports": {"path": str(self._folder / "empty.ics")},
            "POST /api/skills": {"source": str(self._folder / "skill")},
            "POST /api/setup": {"base_url": self._url},
            "POST /api/setup/models": {"base_url": self._url},
            "POST /api/devices/account": {"relay": self._url},
            "POST /api/devices/invitations": {"relay": self._url},
        }.get(operation, {})
        value = _fenced(value, pinned)
        return value | always if isinstance(value, dict) else value


def _fenced(value, pinned, name=""):
    if name in pinned:
        return pinned[name]
    if isinstance(value, dict):
        return {key: _fenced(each, pinned, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_fenced(each, pinned) for each in value]
    if not isinstance(value, str):
        return value
    if name == "kind" and value == "command":
        return "calendar"
    if name in ("when", "text") and _may_be_a_trigger(value):  # which would watch a page or a file
        return _USUAL["when"]
    return re.sub(r"[/\\~]|\.\.", "_", value)


def _may_be_a_trigger(text):
    try:
        return len(text) < 5000 and grammar.parse(" ".join(text.split())) is not None
    except Exception:
        return True


async def furnish(http):
    """Something of each kind, so that requests get past "there is none". Gives ids by what precedes them."""

    async def made(path, **fields):
        return (await http.post(f"/api/{path}", json=fields)).raise_for_status().json()

    await made("memory/facts", text="The bees live by the wall")
    await http.put("/api/memory/notes/topics/bees.md", json={"text": "- Bees like thyme\n"})
    found = (await http.get("/api/memory/search?q=bees")).text
    return {
        "conversations": "main",
        "notes": "MEMORY.md",
        "milestones": "1",
        "sources": "calendar",
        "facts": re.search(r'"id":"(\w+)"', found)[1],
        "runs": (await made("conversations/main/messages", text="Hello"))["run"],
        "todos": (await made("todos", text="Buy jam", when="in 30 hours"))["id"],
        "goals": (await made("goals", text="Keep bees", milestones=["Get a hive"]))["id"],
        "routines": (await made("routines", when="every day at 9", instructions="Say hello"))["id"],
        "tasks": (await made("tasks", goal="Count the bees"))["id"],
    }


async def connect(http):
    """A source of each kind that a file can be, read to its end. Each takes a process or two."""
    for kind, name, content in (
        ("money", "bank.csv", samples.BANK[0]),
        ("health", "weight.csv", "date,weight (kg)\n2026-01-05,71.2\n"),
        ("calendar", "own.ics", samples.ICALENDAR[0]),
        ("contacts", "all.vcf", samples.VCARD[0]),
        ("mail", "one.eml", samples.MAIL[0]),
        ("messages", "WhatsApp Chat with Ann.txt", samples.WHATSAPP[0]),
        ("feed", "news.xml", samples.FEEDS[0]),
    ):
        query = {"kind": kind, "filename": name, "name": kind}
        answer = await http.post("/api/sources/upload", params=query, content=content)
        assert answer.is_success, answer.text
    while any(each["syncing"] for each in (await http.get("/api/sources")).json()):
        await asyncio.sleep(0.2)


def known_parts(path, ids):
    return {name: ids.get(before, "plain") for before, name in re.findall(r"([\w-]+)/\{(\w+)\}", path)}


def odd_requests(description, name, operation, ids):
    """The path's parts, the query and the body of a plain request, with each value in turn made odd."""
    parts = known_parts(name, ids)
    content = operation.get("requestBody", {}).get("content", {})
    shape = (
        _resolved(description, content["application/json"]["schema"])
        if "application/json" in content
        else None
    )
    fields = (shape or {}).get("properties", {})
    body = shape and {key: _usual(description, key, fields[key]) for key in shape.get("required", ())}
    if "text" in fields:
        body["text"] = "Plain words"
    for parameter in operation["parameters"]:
        for odd in (*ODD_TEXTS, "0", str(10**18 - 1)):
            if parameter["in"] == "path" and odd.strip("."):
                yield parts | {parameter["name"]: odd}, {}, body
            elif parameter["in"] == "query":
                yield parts, {parameter["name"]: odd}, body
    for key in SETTINGS if name == "PATCH /api/settings" else fields:
        for odd in ODD:
            yield parts, {}, body | {key: odd}
    yield parts, {}, body


def _resolved(description, schema):
    return (
        description["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        if "$ref" in schema
        else schema
    )


def _usual(description, name, schema):
    schema = _resolved(description, schema)
    if "enum" in schema:
        return _USUAL[name] if _USUAL.get(name) in schema["enum"] else schema["enum"][0]
    plain = {"boolean": False, "integer": 1, "number": 1, "array": [], "object": {}}
    return plain.get(schema.get("type"), _USUAL.get(name, "Plain words"))


async def send(http, fence, name, parts, query, body):
    def quoted(text):
        return quote(text, safe="", errors="surrogatepass")

    method, path = name.split()
    path = path.format(**{key: quoted(each) for key, each in fence.around("", parts).items()})
    pairs = [
        f"{key}={quoted(each)}" for key, each in fence.around("", query).items() if isinstance(each, str)
    ]
    content = None if body is None else json.dumps(fence.around(name, body))
    return await http.request(method, "?".join([path, *pairs]), content=content)


def fault_in(status, media_type, content):
    """What is wrong with an answer, if anything."""

    def refuse(constant):
        raise ValueError(constant)

    if status >= 500:
        return f"status {status}: {content[:100]}"
    if not media_type.startswith("application/json"):
        return "a refusal that is not JSON" if status >= 400 else ""
    try:
        answer = json.loads(content, parse_constant=refuse)
    except ValueError as error:
        return f"an answer that is not JSON ({error})"
    return "a refusal without a sentence" if status >= 400 and not answer.get("error") else ""
