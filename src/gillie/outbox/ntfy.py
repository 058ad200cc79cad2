"""Publishing to an ntfy topic."""

import asyncio
import json
from collections.abc import Mapping

import httpx2

from gillie.core.records import as_object
from gillie.outbox.pushes import Push, Refused, Undelivered
from gillie.wire.hosts import is_loopback
from gillie.wire.http import new_client

TOKEN = "NTFY_TOKEN"
PATIENCE_SECONDS = 15
LONGEST_ANSWER = 64_000
PRIORITIES = {"reminder": 4, "question": 4, "failure": 3, "report": 3, "check-in": 2}


async def publish(push: Push, topic_url: str, secrets: Mapping[str, tuple[str, str]]) -> None:
    """The words go into `title` and `message` alone, so they never become an action, a file or Markdown."""
    root, _, topic = topic_url.rpartition("/")
    server = root.split("/")[2]  # errors name only this, since the topic is as good as a password
    body = {
        "topic": topic,
        "title": push.title.replace("=?", "=\u200b?"),  # or the server would decode it as a mail header
        "message": push.text,
        "priority": PRIORITIES[push.kind],
        "sequence_id": push.id,
    }
    try:
        headers = {"Content-Type": "application/json", **_authorization(root, secrets)}
        async with asyncio.timeout(PATIENCE_SECONDS):
            status, answer = await _post(f"{root}/", headers, json.dumps(body, ensure_ascii=False).encode())
    except TimeoutError:
        raise Undelivered(
            f"{server} did not answer in {PATIENCE_SECONDS} seconds: check that server and the network."
        ) from None
    except (httpx2.HTTPError, OSError) as error:
        cause = str(error)[:120] or type(error).__name__
        raise Undelivered(
            f"{server} cannot be reached ({cause}): check that server and the network."
        ) from None
    except (httpx2.InvalidURL, ValueError):
        raise Undelivered(f"{server} is no server's address: correct the setting outbox.ntfy_url.") from None
    if status != 200 or not _acknowledges(answer, topic):
        raise _explain(status, server, "Authorization" in headers)


def _authorization(root: str, secrets: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    url = httpx2.URL(root)
    if not 0 < (port := url.port or (443 if url.scheme == "https" else 80)) < 65536:
        raise ValueError(port)
    host = url.raw_host.decode().lower().removesuffix(".")
    host = f"[{host}]" if ":" in host else host
    token, owner = secrets.get(TOKEN, ("", ""))
    if owner not in (host, f"{host}:{port}"):
        return {}
    if url.scheme != "https" and not is_loopback(host):
        raise Undelivered(f"{TOKEN} would travel to {host} unencrypted: use https in outbox.ntfy_url.")
    if not (token.isascii() and token.strip().isprintable() and token.strip()):
        raise Undelivered(f"{TOKEN} is not an access token: store it again with gillie secret set.")
    return {"Authorization": f"Bearer {token.strip()}"}


async def _post(url: str, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
    answer = b""
    async with (
        new_client(url, timeout=None) as client,
        client.stream("POST", url, headers=headers, content=body) as response,
    ):
        async for chunk in response.aiter_bytes():
            answer += chunk
            if len(answer) > LONGEST_ANSWER:
                break
        return response.status_code, answer


def _acknowledges(answer: bytes, topic: str) -> bool:
    """A hotel's sign-in page says 200 too."""
    stored = as_object(answer) or {}
    return stored.get("event") == "message" and stored.get("topic") == topic


def _explain(status: int, server: str, signed_in: bool) -> Undelivered:
    if status in (401, 403):
        fault = "refused the access token for this topic" if signed_in else "wants an access token"
        return Undelivered(f"{server} {fault}: store one with gillie secret set {TOKEN} --host {server}.")
    if status == 429:
        return Undelivered(f"{server} takes no more messages for now (429): wait, or raise its limit.")
    if status in (400, 413):
        return Refused(f"{server} refused the message ({status}): check outbox.ntfy_url and its size limit.")
    if status >= 500:
        return Undelivered(f"{server} has a fault ({status}): check that server.")
    return Undelivered(f"{server} did not answer as ntfy does ({status}): check the setting outbox.ntfy_url.")
