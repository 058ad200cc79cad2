"""Web Push (RFC 8030): encrypted for the browser by RFC 8291, and signed for its service by RFC 8292."""

import asyncio
import ipaddress
import json
import os
import re
import socket
import time

import httpx2
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from gillie.core.errors import GillieError
from gillie.outbox.pushes import Push, Refused, Undelivered
from gillie.outbox.subscriptions import Subscription, Subscriptions
from gillie.wire.hosts import FAKE_IPS, is_private
from gillie.wire.http import new_client, proxy_for
from gillie.wire.sealing import data, text

PATIENCE_SECONDS = 15
KEPT_SECONDS = 86_400  # by the service, while the phone is off
SIGNED_SECONDS = 12 * 3600
RECORD_BYTES = 4_096  # which every service must take
LONGEST_PLAIN = RECORD_BYTES - 86 - 16 - 1  # less the header, the tag and the delimiter
URGENCIES = {"reminder": "high", "question": "high", "check-in": "low"}

_NO_CONTACT = "mailto:gillie@example.com"
_AGAIN = "switch notifications on again in the app, under Settings"


class Ended(Refused):
    """The service no longer knows this subscription."""


def check(subscription: Subscription, own_service: str) -> None:
    """A phone names the address, and must not get this computer to call into the owner's network."""
    try:
        url = httpx2.URL(subscription.endpoint)
        _signing_key(subscription)
        _browser_key(subscription)
        plain = re.fullmatch(rb"[\w.:-]+", url.raw_host) and not url.userinfo and 0 < (url.port or 1) < 65_536
        sound = plain and len(data(subscription.auth)) == 16
    except (ValueError, httpx2.InvalidURL):
        sound = False
    if not sound:
        raise GillieError(f"That is not a browser's push subscription: {_AGAIN}.")
    if _origin(url) != own_service and (url.scheme != "https" or is_private(url.host)):
        raise _not_public(url)


async def publish(push: Push, subscriptions: Subscriptions) -> str:
    """It is delivered once any browser's service has it, so that one dead phone holds up no other."""
    known = subscriptions.all()
    results = await asyncio.gather(
        *(_tried(push, each, subscriptions.own_service) for each in known.values())
    )
    for (holder, tried), result in zip(known.items(), results, strict=True):
        if isinstance(result, Ended) and subscriptions.all().get(holder) == tried:
            subscriptions.remove(holder)
    faults = [each for each in results if each]
    if len(faults) == len(results):
        passing = (each for each in faults if not isinstance(each, Refused))
        raise next(passing, faults[0] if faults else Refused(f"No browser takes notifications: {_AGAIN}."))
    return f"{len(faults)} of {len(results)} browsers did not get it. {faults[0]}" if faults else ""


def encrypt(
    plain: bytes, subscription: Subscription, ephemeral: ec.EllipticCurvePrivateKey, salt: bytes
) -> bytes:
    def derived(secret: bytes, salted: bytes, info: bytes, length: int) -> bytes:
        return HKDF(hashes.SHA256(), length, salted, info).derive(secret)

    ours, shared = _public(ephemeral), ephemeral.exchange(ec.ECDH(), _browser_key(subscription))
    both = b"WebPush: info\0" + data(subscription.p256dh) + ours
    material = derived(shared, data(subscription.auth), both, 32)
    key = derived(material, salt, b"Content-Encoding: aes128gcm\0", 16)
    nonce = derived(material, salt, b"Content-Encoding: nonce\0", 12)
    header = salt + RECORD_BYTES.to_bytes(4) + bytes([len(ours)]) + ours
    return header + AESGCM(key).encrypt(nonce, plain + b"\2", None)


async def _tried(push: Push, subscription: Subscription, own_service: str) -> Undelivered | None:
    url = httpx2.URL(subscription.endpoint)  # errors name only its host, since the rest is a secret
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            if _origin(url) != own_service and not await _is_public(url):
                return _not_public(url)
            status = await _post(url, push, subscription)
    except (httpx2.HTTPError, OSError, UnicodeError) as error:
        return Undelivered(f"{url.host} cannot be reached ({type(error).__name__}): check the network.")
    if 200 <= status < 300:
        return None
    if status in (404, 410):
        return Ended(f"{url.host} has ended a browser's subscription: {_AGAIN}.")
    if status == 429 or status >= 500:
        return Undelivered(f"{url.host} takes no messages for now ({status}): wait.")
    return Refused(f"{url.host} refused the message ({status}): check this computer's clock, or {_AGAIN}.")


async def _is_public(url: httpx2.URL) -> bool:
    """A name that changes its address after this still has to show its certificate there."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:
        if not proxy_for(str(url)):
            raise
        found = []
    addresses = [str(address[0]) for *_, address in found]
    inner = (is_private(each) and ipaddress.ip_address(each) not in FAKE_IPS for each in addresses)
    return url.scheme == "https" and not any(inner)


async def _post(url: httpx2.URL, push: Push, subscription: Subscription) -> int:
    headers = {
        "Authorization": _authorization(url, subscription),
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(KEPT_SECONDS),
        "Urgency": URGENCIES.get(push.kind, "normal"),
    }
    body = encrypt(_words(push), subscription, ec.generate_private_key(ec.SECP256R1()), os.urandom(16))
    async with (
        new_client(str(url), timeout=None) as client,
        client.stream("POST", url, headers=headers, content=body) as response,
    ):
        return response.status_code


def _words(push: Push) -> bytes:
    """Quotes and line breaks take two bytes in JSON, so a text that was cut to size may not fit yet."""
    fields = {"id": push.id, "kind": push.kind, "title": push.title, "text": push.text, "place": push.place}
    while len(plain := json.dumps(fields, ensure_ascii=False).encode()) > LONGEST_PLAIN:
        fields["text"] = fields["text"][:-100] + "…"
    return plain


def _authorization(url: httpx2.URL, subscription: Subscription) -> str:
    key, site = _signing_key(subscription), subscription.site
    claims = {
        "aud": _origin(url),
        "exp": int(time.time()) + SIGNED_SECONDS,
        "sub": site if site.startswith("https://") else _NO_CONTACT,
    }
    signed = ".".join(text(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ES256"}, claims))
    numbers = decode_dss_signature(key.sign(signed.encode(), ec.ECDSA(hashes.SHA256())))
    signature = b"".join(number.to_bytes(32) for number in numbers)
    return f"vapid t={signed}.{text(signature)}, k={text(_public(key))}"


def _signing_key(subscription: Subscription) -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int.from_bytes(data(subscription.key)), ec.SECP256R1())


def _browser_key(subscription: Subscription) -> ec.EllipticCurvePublicKey:
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), data(subscription.p256dh))


def _public(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def _origin(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _not_public(url: httpx2.URL) -> Refused:
    return Refused(
        f"{url.host[:100]} is no public https address, so nothing is pushed there: "
        "if it is your own push service, name it in GILLIE_PUSH_SERVICE."
    )
