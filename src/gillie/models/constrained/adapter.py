"""One step of a weak model: ask, check what it proposes, and ask again more narrowly if need be."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from gillie.core.messages import Delta, Message, OnDelta, Reply, Request, ToolSpec, estimate_tokens
from gillie.core.records import Json
from gillie.models.constrained import form, prompt

Send = Callable[[Request, OnDelta, Json], Awaitable[Reply]]

_NEEDLESS = ("open_tools", form.REPLY)  # all tools are listed; the other name is taken


async def constrained_reply(request: Request, on_delta: OnDelta, send: Send, window: int) -> Reply:
    if not request.tools:
        return await send(request, on_delta, {})
    tools, _left_out = _offered(request, window)
    shown = [message for example in prompt.examples(tools) for message in prompt.played(example)]
    plain = replace(
        request,
        system=prompt.system(request.system, tools),
        messages=tuple(prompt.rewritten([*shown, *request.messages])),
        tools=(),
        closed_tools=tuple,
        max_output=min(request.max_output, window // 8),
    )
    return await _ask(plain, tools, on_delta, send)


def _offered(request: Request, window: int) -> tuple[list[ToolSpec], list[str]]:
    """The tools that fit in a sixth of the window, open ones first, and the names of the rest."""
    everything = {tool.name: tool for tool in (*request.tools, *request.closed_tools())}
    tools, left_out, room = [], [], window // 6
    for tool in everything.values():
        if tool.name not in _NEEDLESS:
            room -= estimate_tokens(prompt.tool_line(tool))
            if room >= 0:
                tools.append(tool)
            else:
                left_out.append(tool.name)
    return tools, left_out


async def _ask(plain: Request, tools: list[ToolSpec], on_delta: OnDelta, send: Send) -> Reply:
    reader = form.Reader()

    def follow(delta: Delta) -> None:
        nonlocal reader
        if delta.kind == "reset":
            reader = form.Reader()
        if delta.kind != "text":
            on_delta(delta)
        elif text := reader.feed(delta.text):
            on_delta(Delta("text", text))

    reply = await send(plain, follow, {"response_format": form.response_format(tools), "temperature": 0})
    step = form.read(reply.message.text)
    if not isinstance(step, str):
        message = Message(role="assistant", calls=(step,), model=reply.message.model)
    else:
        message = Message(role="assistant", text=step, model=reply.message.model)
        if rest := step.removeprefix(reader.said):
            on_delta(Delta("text", rest))
    return reply.model_copy(update={"message": message})
