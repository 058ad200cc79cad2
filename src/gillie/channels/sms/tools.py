"""Texting others from Gillie's own number."""

import asyncio
import contextlib

from gillie.channels.contract import Address, ChannelError, Part, Unknown
from gillie.channels.errands import Errands
from gillie.channels.events import Link
from gillie.channels.sms.adapter import Sms, number_in
from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.records import well_formed
from gillie.core.tools import Result, Tool, tool

LOOKS = (0, 1, 2, 4, 8)  # seconds before each look at its status

_ENDS = ("delivered", "read", "undelivered", "failed", "canceled")


def tools(errands: Errands, first: Link) -> list[Tool]:
    def compose(context: Context, to: str, text: str) -> tuple[Link, str, str]:
        link = errands.link(context, first)
        if not (number := number_in(to)) or number == link.identity:
            raise ToolError("Give one other person's number, with + and the country, as in +14155550100.")
        signed = well_formed(f"{text.strip()}\n(Gillie, an AI agent, on behalf of {link.options['owner']})")
        if not text.strip() or len(signed.encode("utf-16-le")) // 2 > Sms.traits.longest:
            raise ToolError(f"A text has 1 to {Sms.traits.longest:,} characters, with its signature.")
        return link, number, signed

    def describe(context: Context, to: str, text: str, purpose: str) -> Action:
        link, number, signed = compose(context, to, text)
        return Action(
            summary=f"Text {number} as {link.identity}",
            risk=Risk.WRITE,
            effects=(Effect(kind=Kind.SEND, target=number, known_as=number, text=text),),
            preview=f"From: {link.identity}\nTo: {number}\n\n{signed}",
            facts={"channel": link.id, "owner": link.options["owner"]},
            identity=f"agent:{link.identity}",
        )

    @tool(
        describe,
        verify=errands.is_confirmed,
        untouched=errands.is_untouched,
        timeout=240,
        description=f"Send an SMS from your own number, {first.identity}, as yourself on the owner's behalf. "
        "purpose says what the owner wants of it: you are given that again when they answer. "
        "Calls to that number are the events phone.missed and phone.voicemail, for routines.",
        cues=r"\bsms\b|\btext (?:\+?\d|him|her|them)|\bsend .{0,30}\btext\b|短信",
    )
    async def send_sms(context: Context, to: str, text: str, purpose: str) -> Result:
        link, number, signed = compose(context, to, text)
        async with errands.opened(link, Sms) as sms:
            part = Part(context.key, signed)
            try:
                sid = await errands.send(context, link, number, lambda: sms.send(Address(number), part))
            except Unknown:
                return errands.unknown(number)
            status, code = await _outcome(sms, sid)
        if status in ("delivered", "read"):
            errands.confirm(context)
            return Result(
                f"Delivered to {number}. An answer is followed up when it comes: do not wait for it."
            )
        if status in _ENDS:
            errands.record(context, "refused")
            return Result(f"It did not reach {number} ({status}, error {code}).", failed=True)
        return Result(
            "The service has taken it, and reports no delivery yet. Do not repeat it.", unchecked=True
        )

    return [send_sms]


async def _outcome(sms: Sms, sid: str) -> tuple[str, int | None]:
    with contextlib.suppress(ChannelError, TimeoutError):
        async with asyncio.timeout(sum(LOOKS) + 15):
            for seconds in LOOKS:
                await asyncio.sleep(seconds)
                if (found := await sms.status(sid))[0] in _ENDS:
                    return found
    return "", None
