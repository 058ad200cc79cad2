"""Small exports in each format, written for these tests."""

import json
import sqlite3
import zipfile
from contextlib import closing

KEY = "sk-proj-" + "4f9Qz" * 8


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def said(number, text, conversation="trip", speaker="Ann", time="2025-03-01T14:30:00+01:00"):
    return {"id": number, "conversation": conversation, "speaker": speaker, "time": time, "text": text}


def folder(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def zipped(path, files, within=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(within + name, content)
    return path


TRANSCRIPT = lines(
    said(1, "The ferry to Hiddensee leaves at nine."),
    said(2, "Then we meet at Café Müller, très tôt.", speaker="Zoë"),
    said(1, "The boiler was serviced in autumn.", conversation="house"),
)

OPENCLAW = {
    "openclaw.json": json.dumps({"apiKey": "settings-only-9c1e77"}),
    "agents/main/agent/auth-profiles.json": json.dumps({"token": "profile-only-51ab02"}),
    "agents/main/sessions/5d1c.jsonl": lines(
        {"type": "session", "id": "5d1c", "timestamp": "2026-02-03T09:00:00Z"},
        *(
            {"type": "message", "id": key, "timestamp": "2026-02-03T09:01:00Z", "message": message}
            for key, message in {
                "a1": {"role": "user", "content": [{"type": "text", "text": f"Use {KEY} for the forecast."}]},
                "a2": {"role": "toolResult", "content": [{"type": "text", "text": "TOKEN=tool-only-88"}]},
                "a3": {
                    "role": "assistant",
                    "content": [
                        {"type": "thinking", "thinking": "Hm."},
                        {"type": "text", "text": "Drizzle."},
                    ],
                },
            }.items()
        ),
    ),
    "cron/jobs.json": json.dumps({"version": 1, "jobs": [{"name": "Bins", "schedule": {"kind": "cron"}}]}),
    "workspace/SOUL.md": "# SOUL.md - Who I am\n\n## Tone\n\nDry, and brief.\n",
    "workspace/IDENTITY.md": "# IDENTITY.md\n\n- **Name:** Pinch\n- **Emoji:**\n",
    "workspace/USER.md": "# USER.md\n\n- Lives in Zürich\n\n## Health\n\n### Allergies\n\n- peanuts\n",
    "workspace/MEMORY.md": "# Memory\n\n- The spare key is with Renée\n- The wifi password is tulip-4471\n",
    "workspace/memory/2026-02-03.md": "# 2026-02-03\n\n- Booked the dentist\n",
    "workspace/memory/2026-02-03-garden.md": "- Pruned the quince\n",
    "workspace/HEARTBEAT.md": "- Look at the inbox\n",
    "workspace/skills/tides/SKILL.md": "---\nname: tides\n---\nLook up the tide.\n",
    "workspace/code/AGENTS.md": "Run the linter.\n",
}

NANOBOT = {
    "config.json": json.dumps({"apiKey": "settings-only-9c1e77"}),
    "workspace/SOUL.md": "# Soul\n\nI am curious.\n",
    "workspace/USER.md": "# User Profile\n\n## Style\n\n- [ ] Casual\n- [x] Technical\n",
    "workspace/memory/MEMORY.md": "# Long-term Memory\n\n- 喜欢喝乌龙茶，不加糖\n",
    "workspace/memory/history.jsonl": lines(
        {"cursor": 1, "timestamp": "2026-02-03 10:15", "content": "Planned a hike up the Rigi."}
    ),
    "workspace/sessions/telegram_42.jsonl": lines(
        {"_type": "metadata", "key": "telegram:42"},
        *[{"role": "user", "content": "Yes", "timestamp": "2026-02-03T10:00:00"}] * 2,
    ),
}


def hermes(scratch):
    path = scratch / "made.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE sessions (id, title)")
        database.execute(
            "CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp)"
        )
        database.execute("INSERT INTO sessions VALUES ('s1', 'Sourdough')")
        with_picture = "\0json:" + json.dumps(
            [{"type": "text", "text": "Is this crumb right?"}, {"type": "image"}]
        )
        rows = [("user", with_picture), ("tool", "{}"), *[("assistant", "It is underproofed.")] * 2]
        database.executemany("INSERT INTO messages VALUES (NULL, 's1', ?, ?, 1770000000.5)", rows)
    return {
        ".env": "OPENROUTER_API_KEY=settings-only-9c1e77\n",
        "SOUL.md": "Speak plainly.\n",
        "memories/MEMORY.md": "The server is called heron.\nIt runs Debian.\n§\nDeploys are on Fridays.\n",
        "memories/USER.md": "Cycles to work.",
        "memories/USER.md.lock": "",
        "cron/jobs.json": json.dumps([{"name": "Digest", "prompt": "Sum up the news."}]),
        "state.db": path.read_bytes(),
    }


def _node(parent, role, *parts, kind="text", time=1_700_000_000.5, **more):
    message = {
        "author": {"role": role},
        "create_time": time,
        "content": {"content_type": kind, "parts": parts},
    }
    return {"parent": parent, "message": message | more}


_INSTRUCTIONS = {
    "is_visually_hidden_from_conversation": True,
    "user_context_message_data": {"about_user_message": "I keep bees.", "about_model_message": "Be terse."},
}
CHATGPT = {
    "conversations-000.json": json.dumps(
        [
            {
                "id": "c1",
                "title": "Hives",
                "create_time": 1_700_000_000,
                "current_node": "e",
                "mapping": {
                    "e": _node("d", "assistant", "Feed them fondant.", time=None),
                    "old": _node("b", "assistant", "An answer that was regenerated."),
                    "root": {"parent": None, "message": None},
                    "a": _node("root", "user", kind="user_editable_context", metadata=_INSTRUCTIONS),
                    "b": _node("a", "user", {"asset_pointer": "x"}, "Is it hungry?", kind="multimodal_text"),
                    "c": _node("b", "assistant", "Has three hives.", recipient="bio"),
                    "d": _node("c", "tool", "Model set context updated."),
                },
            }
        ]
    ),
    "conversations-001.json": json.dumps(
        [
            {
                "id": "c2",
                "title": None,
                "mapping": {"a": _node(None, "user", {"text": "Spoken aloud."}, kind="multimodal_text")},
            }
        ]
    ),
    "user.json": json.dumps({"email": "account-only@example.com"}),
}

CLAUDE = {
    "conversations.json": json.dumps(
        [
            {
                "uuid": "c1",
                "name": "Violin",
                "created_at": "2025-05-01T08:00:00.000000Z",
                "chat_messages": [
                    {
                        "uuid": "m1",
                        "sender": "human",
                        "text": "Which rosin?",
                        "files": [{"file_name": "a.png"}],
                    },
                    {
                        "uuid": "m2",
                        "sender": "assistant",
                        "text": "Let me think. A dark one.",
                        "content": [
                            {"type": "thinking", "thinking": "Let me think."},
                            {"type": "text", "text": "A dark one."},
                        ],
                    },
                ],
            }
        ],
        indent=2,
    ),
    "memories.json": json.dumps(
        [
            {
                "conversations_memory": "**Work context**\n\nTeaches music.",
                "project_memories": {"p1": "The recital is in June."},
            }
        ]
    ),
    "projects.json": json.dumps([{"uuid": "p1", "name": "Summer recital"}]),
}
