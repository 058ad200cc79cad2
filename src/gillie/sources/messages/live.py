"""A group that Gillie is in, as a source. Its channel puts the messages here as they come."""

import json
from collections.abc import Sequence

from gillie.core.charters import GROUP_PREFIX
from gillie.sources.cache import Cache
from gillie.sources.contract import Source
from gillie.sources.messages.exports import LONGEST, Chat, Said
from gillie.sources.searching import indexed

HEARD = "heard"  # the note of when the channel last listened

_COLUMNS = "key, chat, seen, file, origin, version, pass, made, sender, who, reply_to, mentions, text"


def is_live(source: Source) -> bool:
    """Its location is then the group's id. That of an export is an absolute path."""
    return source.location.startswith(GROUP_PREFIX)


def store(cache: Cache, chat: Chat, owners: Sequence[str], messages: Sequence[Said], now: float) -> None:
    with cache.transaction(durable=bool(messages)):
        cache.run("REPLACE INTO chats VALUES (?, ?, ?, ?, 1)", (chat.key, chat.service, chat.name, chat.kind))
        cache.run("DELETE FROM selves")
        for who in owners:
            cache.run("REPLACE INTO selves VALUES (?, '')", (who,))
        for said in messages:
            if cache.value("SELECT 1 FROM messages WHERE key = ?", (said.key,)):
                continue
            mentions, text = json.dumps(said.mentions) if said.mentions else None, said.text[:LONGEST]
            cache.run(
                f"INSERT INTO messages ({_COLUMNS}) VALUES (?, ?, ?, '', ?, 0, 0, ?, ?, ?, ?, ?, ?);"
                "INSERT INTO terms (rowid, text) VALUES (last_insert_rowid(), ?)",
                (
                    *(said.key, said.chat, now, said.place, said.made, said.sender, said.who, said.reply_to),
                    *(mentions, text, indexed(said.chat_name, said.sender, text)),
                ),
            )
        cache.set_note(HEARD, str(now))
