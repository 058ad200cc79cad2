"""The projection of channels. It holds no words of any message.

The columns after a blank line only remember how things stand, and may be lost in a rebuild.
"""

from gillie.channels import events as own
from gillie.core.events import Event, OwnerMessage
from gillie.journal.database import Database
from gillie.journal.store import Journal, Projection
from gillie.outbox.events import Released

PREFIX = "channel:"  # of their secrets' names, and of their messages' keys

_SCHEMA = """
CREATE TABLE channels (
    id TEXT PRIMARY KEY, position INTEGER NOT NULL, notify INTEGER NOT NULL, cursor TEXT NOT NULL,
    changed REAL NOT NULL,

    polled REAL, fault TEXT NOT NULL DEFAULT '', detail TEXT NOT NULL DEFAULT '',
    first_conflict REAL NOT NULL DEFAULT 0, last_conflict REAL NOT NULL DEFAULT 0,
    rest REAL NOT NULL DEFAULT 0,
    code TEXT NOT NULL DEFAULT '', code_until REAL NOT NULL DEFAULT 0, guesses INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE channel_owners (
    channel TEXT, sender TEXT, name TEXT NOT NULL, chat TEXT NOT NULL, PRIMARY KEY (channel, sender)
) WITHOUT ROWID;
CREATE TABLE channel_groups (
    channel TEXT, chat TEXT, name TEXT NOT NULL, state TEXT NOT NULL, PRIMARY KEY (channel, chat)
) WITHOUT ROWID;
CREATE TABLE channel_heard (
    mark TEXT PRIMARY KEY, channel TEXT NOT NULL, chat TEXT NOT NULL, person TEXT NOT NULL,
    message TEXT NOT NULL, done INTEGER NOT NULL, time REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX channel_heard_by_chat ON channel_heard (channel, chat, time);
CREATE TABLE channel_runs (run TEXT PRIMARY KEY, mark TEXT NOT NULL, through INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE channel_keys (key TEXT PRIMARY KEY, message TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE channel_queue (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, words TEXT NOT NULL, channel TEXT NOT NULL,
    chat TEXT NOT NULL, person TEXT NOT NULL, reply_to TEXT NOT NULL, attended INTEGER NOT NULL,
    time REAL NOT NULL, part INTEGER NOT NULL DEFAULT 0, state TEXT NOT NULL DEFAULT 'waiting',
    setback TEXT NOT NULL DEFAULT '', detail TEXT NOT NULL DEFAULT '',

    sending INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX channel_waiting ON channel_queue (channel, position) WHERE state = 'waiting' AND NOT attended;
CREATE TABLE channel_sent (
    channel TEXT, chat TEXT, remote TEXT, message TEXT NOT NULL, PRIMARY KEY (channel, chat, remote)
) WITHOUT ROWID;
CREATE TABLE channel_errands (
    call TEXT PRIMARY KEY, stage TEXT NOT NULL, channel TEXT NOT NULL, thread TEXT NOT NULL,
    first TEXT NOT NULL, time REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX channel_errands_by_thread ON channel_errands (thread, time);
CREATE TABLE channel_followups (
    run TEXT PRIMARY KEY, first TEXT NOT NULL, news TEXT NOT NULL, time REAL NOT NULL,
    over INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX channel_followups_by_first ON channel_followups (first);
CREATE INDEX channel_followups_by_time ON channel_followups (time);
CREATE INDEX channel_followups_open ON channel_followups (run) WHERE NOT over;
"""

_FOLLOW = "ON CONFLICT DO UPDATE SET mark = excluded.mark"


def any_set_up(journal: Journal) -> bool:
    return bool(journal.db.value("SELECT 1 FROM channels"))


def any_paired(journal: Journal) -> bool:
    return bool(journal.db.value("SELECT 1 FROM channel_owners"))


def any_notified(journal: Journal) -> bool:
    return bool(journal.db.value("SELECT 1 FROM channel_owners JOIN channels ON id = channel WHERE notify"))


def is_done(journal: Journal, mark: str) -> bool:
    return bool(journal.db.value("SELECT done FROM channel_heard WHERE mark = ?", (mark,)))


def _apply(db: Database, event: Event) -> None:
    match event.payload:
        case own.ChannelSet(link=link, cursor=cursor):
            db.run(
                "INSERT INTO channels (id, position, notify, cursor, changed) VALUES (?1, ?2, ?3, ?4, ?5) "
                "ON CONFLICT DO UPDATE SET position = ?2, notify = ?3, changed = ?5, fault = '', detail = ''",
                (link.id, event.position, link.notify, cursor, event.time),
            )
        case own.ChannelRemoved(channel=channel):
            db.run("DELETE FROM channel_runs WHERE mark GLOB ?", (f"{PREFIX}{channel}:*",))
            db.run("DELETE FROM channels WHERE id = ?", (channel,))
            for table in ("owners", "groups", "heard", "queue", "sent"):
                db.run(f"DELETE FROM channel_{table} WHERE channel = ?", (channel,))
        case own.Paired(channel=channel, sender=sender, chat=""):
            db.run("DELETE FROM channel_owners WHERE channel = ? AND sender = ?", (channel, sender))
        case own.Paired(channel=channel, sender=sender, name=name, chat=chat):
            db.run("REPLACE INTO channel_owners VALUES (?, ?, ?, ?)", (channel, sender, name, chat))
        case own.GroupSet(channel=channel, chat=chat, state="left"):
            db.run("DELETE FROM channel_groups WHERE channel = ? AND chat = ?", (channel, chat))
        case own.GroupSet(channel=channel, chat=chat, name=name, state=state):
            db.run("REPLACE INTO channel_groups VALUES (?, ?, ?, ?)", (channel, chat, name, state))
        case own.Moved(channel=channel, cursor=cursor):
            db.run("UPDATE channels SET cursor = ? WHERE id = ?", (cursor, channel))
        case own.Wrote() as wrote:
            db.run(
                "INSERT INTO channel_errands VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
                "ON CONFLICT DO UPDATE SET stage = ?2",
                (wrote.call, wrote.stage, wrote.channel, wrote.thread, wrote.first, event.time),
            )
        case own.FollowedUp(run=run, first=first, news=news):
            db.run("INSERT INTO channel_followups VALUES (?, ?, ?, ?, 0)", (run, first, news, event.time))
        case _:
            _apply_traffic(db, event)


def _apply_traffic(db: Database, event: Event) -> None:
    match event.payload:
        case own.Heard() as heard:
            _hear(db, heard, event)
        case OwnerMessage(key=key) if key.startswith(PREFIX):
            db.run(
                f"INSERT INTO channel_runs SELECT ?, mark, ? FROM channel_heard WHERE mark = ? {_FOLLOW}",
                (event.run, event.clock, key),
            )
        case own.Reported(run=run, over=True):
            db.run("DELETE FROM channel_runs WHERE run = ?", (run,))
            db.run("UPDATE channel_followups SET over = 1 WHERE run = ?", (run,))
        case own.Reported(run=run, through=through):
            db.run("UPDATE channel_runs SET through = ? WHERE run = ?", (through, run))
        case own.Addressed() as to:
            for key in to.keys:
                db.run("REPLACE INTO channel_keys VALUES (?, ?)", (key, to.id))
            db.run(
                "INSERT INTO channel_queue (position, id, words, channel, chat, person, reply_to, attended, "
                "time) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(event.position, to.id, to.words, to.channel, to.chat, to.person, to.reply_to),
                    *(to.attended, event.time),
                ),
            )
        case own.PartSent() as sent:
            _send(db, sent)
        case Released(message=message):  # the owner wants it sent again, also where its outcome is unknown
            db.run(
                "DELETE FROM channel_keys AS k WHERE key BETWEEN ?1 || ' ' AND ?1 || '!' "
                "AND (SELECT state FROM channel_queue WHERE id = k.message) NOT IN ('waiting', 'delivered')",
                (f"outbox {message}",),
            )


def _hear(db: Database, heard: own.Heard, event: Event) -> None:
    db.run(
        "REPLACE INTO channel_heard VALUES (?, ?, ?, ?, ?, ?, ?)",
        (heard.mark, heard.channel, heard.chat, heard.person, heard.message, heard.done, event.time),
    )
    db.run(  # the outbox goes to where the owner last wrote
        "UPDATE channel_owners SET chat = ? WHERE channel = ? AND sender = ?",
        (heard.chat, heard.channel, heard.person),
    )
    if heard.run:
        db.run(f"INSERT INTO channel_runs VALUES (?, ?, ?) {_FOLLOW}", (heard.run, heard.mark, event.clock))


def _send(db: Database, sent: own.PartSent) -> None:
    db.run(
        "UPDATE channel_queue SET part = ?2 + 1, sending = 0, setback = iif(?3 = 'delivered', setback, ?3), "
        "detail = iif(?3 != 'delivered', ?4, iif(setback = '', '', detail)), "
        "state = iif(?5, iif(?3 = 'delivered' AND setback != '', setback, ?3), state) WHERE id = ?1",
        (sent.message, sent.part, sent.state, sent.detail, sent.last),
    )
    if sent.remote:
        db.run(
            "REPLACE INTO channel_sent SELECT channel, chat, ?, id FROM channel_queue WHERE id = ?",
            (sent.remote, sent.message),
        )


_SET_UP = (own.ChannelSet, own.ChannelRemoved, own.Paired, own.GroupSet, own.Moved)
_TRAFFIC = (own.Heard, OwnerMessage, own.Reported, own.Addressed, own.PartSent, Released)

PROJECTION = Projection("channels", 2, _SCHEMA, (*_SET_UP, *_TRAFFIC, own.Wrote, own.FollowedUp), _apply)
