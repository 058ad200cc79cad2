"""Asking a plugin's source, in the sync's own process."""

import asyncio
import importlib
import json

from pydantic_core import PydanticSerializationError, to_jsonable_python

from gillie.core.errors import ToolError
from gillie.core.plugins import Declaration, Source
from gillie.core.words import brief
from gillie.sentinel.scrubbing import Redactor
from gillie.sources.command import syncing
from gillie.sources.command.running import LARGEST_OUTPUT
from gillie.sources.command.setup import MOST_SECONDS
from gillie.sources.contract import SourceFault
from gillie.sources.job import Job


def check(job: Job) -> None:
    syncing.check(job, _output)


def sync(job: Job) -> int:
    # What was read under a label keeps it, whatever becomes of the plugin.
    labels = {*job.cache.note("labels").split(), *job.plugin["declaration"]["labels"]}
    job.cache.set_note("labels", " ".join(sorted(labels)))
    return syncing.sync(job, _output)


def _output(job: Job, cursor: str) -> str:
    """As a command would print it, without the secret. Raises `SourceFault`."""
    spellings = {job.secret, json.dumps(job.secret, ensure_ascii=False)[1:-1]}
    hide = Redactor(dict.fromkeys(spellings, "[secret]") if len(job.secret) > 3 else {})
    try:
        given = asyncio.run(asyncio.wait_for(_source(job).read(cursor), MOST_SECONDS))
    except SourceFault:
        raise
    except ToolError as error:
        said = brief(hide.text(str(error)), 300).rstrip(".")
        raise SourceFault("unavailable", f"Its plugin says: {said}.") from None
    except (Exception, SystemExit) as error:  # its text may quote what was read, so only its type is told
        cause = f"Its plugin raised {type(error).__name__}"
        raise SourceFault("unavailable", f"{cause}: check its service, or upgrade it.") from None
    try:
        text = json.dumps(given, ensure_ascii=False, default=to_jsonable_python)
    except (PydanticSerializationError, TypeError, ValueError, RecursionError):
        raise SourceFault("malformed", "Its plugin gave what JSON cannot hold: upgrade or mend it.") from None
    if len(text) > LARGEST_OUTPUT:
        cause = f"Its plugin gave over {LARGEST_OUTPUT // 10**6} MB at once"
        raise SourceFault("malformed", f"{cause}: have it give less, with a cursor.")
    return hide.text(text)


def _source(job: Job) -> Source:
    plugin = getattr(importlib.import_module(job.plugin["module"]), job.plugin["attribute"])
    if plugin.declaration != Declaration.model_validate(job.plugin["declaration"]):
        raise SourceFault("unavailable", "Its plugin declares something else by now: enable it again.")
    made: type[Source] = plugin.sources[0]
    return made(job.source.options | dict.fromkeys(made.secrets, job.secret))
