"""One step of a weak model: ask, check what it proposes, and ask again if that will not do."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from gillie.core.labels import NO_LABELS
from gillie.core.messages import Delta, Message, OnDelta, Reply, Request, ToolSpec, Usage, estimate_tokens
from gillie.core.records import Json
from gillie.models.constrained import choosing, cueing, form, prompt, remembering, searching
from gillie.models.constrained.heard import Heard
from gillie.models.constrained.mending import mended
from gillie.models.constrained.review import Review

Send = Callable[[Request, OnDelta, Json], Awaitable[Reply]]

_NEEDLESS = ("open_tools", form.REPLY)  # all tools are listed; the other name is taken
_PAGING = "read_more"
_TRIES = 3  # with all tools, without the one that was turned down, and with none


async def constrained_reply(request: Request, on_delta: OnDelta, send: Send, window: int) -> Reply:
    """`send` posts a request without tools over Chat Completions, with the options in its body."""
    if not request.tools:
        return await send(request, on_delta, {})
    everything = {tool.name: tool for tool in (*request.tools, *request.closed_tools())}.values()
    standing, notices = _offered([tool for tool in everything if not tool.cues], window)
    examples = prompt.examples(standing)
    shown = [message for example in examples for message in prompt.played(example)]
    facts = remembering.known(request)
    said, cued = cueing.introduced(list(map(remembering.simplified, request.messages)), everything, facts)
    # Paging stays in the prompt, which must not change, but is no choice until something has been cut.
    cut = any(_PAGING in each.content for each in request.messages)
    tools = [tool for tool in (*standing, *cued) if cut or tool.name != _PAGING]
    heard = Heard(request.messages)
    if again := searching.wider(tools, heard):
        return _combined(Message(role="assistant", calls=(again,)), [], notices, cued)
    plain = replace(
        request,
        system=prompt.system(request.system, standing),
        messages=tuple(prompt.rewritten([*shown, *remembering.profile(request.system), *said])),
        tools=(),
        closed_tools=tuple,
        max_output=min(request.max_output, window // 8),  # a small model may never stop by itself
    )
    review, replies = Review(heard, prompt.examples(tools)), list[Reply]()
    choice = choosing.choice(heard, tools, facts)
    schema = form.response_format(choice.tools, choice.may_reply and not review.must_act(choice.tools))
    # The prompt stays the same, so a server that has cached it reads nothing twice.
    for tries_left in reversed(range(_TRIES)):
        replies.append(await _ask(plain, schema, on_delta, send))
        step = form.read(replies[-1].message.text)
        if isinstance(step, str) and tries_left and (example := review.copied(step)):
            on_delta(Delta("reset", ""))
            plain = replace(plain, messages=prompt.without(example, plain.messages))
            continue
        if isinstance(step, str):
            if found := review.withheld(step):
                on_delta(Delta("text", f"\n\n{found}"))
                step += f"\n\n{found}"
            return _combined(Message(role="assistant", text=step), replies, notices, cued)
        call = mended(step, next((tool for tool in tools if tool.name == step.name), None), heard)
        if not (objection := review.objection(call)):
            break
        if not tries_left:  # the server ignores the schema, so the kernel has to turn the call down
            call = call.model_copy(update={"problem": objection})
        others = [tool for tool in choice.tools if tool.name != call.name]
        schema = form.response_format(others if tries_left > 1 and review.unfinished else [])
    return _combined(Message(role="assistant", calls=(call,)), replies, notices, cued)


def _offered(everything: list[ToolSpec], window: int) -> tuple[list[ToolSpec], list[str]]:
    """The tools that fit in a sixth of the window, open ones first, and a notice about the rest."""
    tools, left_out, room = [], [], window // 6
    for tool in everything:
        if tool.name not in _NEEDLESS:
            room -= estimate_tokens(prompt.tool_line(tool))
            if room >= 0:
                tools.append(tool)
            else:
                left_out.append(tool.name)
    names = ", ".join(left_out[:5]) + (f" and {len(left_out) - 5} more" if len(left_out) > 5 else "")
    notice = f"This model's window has no room for {names}: turn off some tools, or choose a larger model."
    # By name, so that the prompt stays the same whichever groups are open.
    return sorted(tools, key=lambda tool: tool.name), [notice] if left_out else []


async def _ask(plain: Request, schema: Json, on_delta: OnDelta, send: Send) -> Reply:
    """The owner sees the text of a reply as it arrives, and nothing of the form around it."""
    reader = form.Reader()

    def follow(delta: Delta) -> None:
        nonlocal reader
        if delta.kind == "reset":
            reader = form.Reader()
        if delta.kind != "text":
            on_delta(delta)
        elif text := reader.feed(delta.text):
            on_delta(Delta("text", text))

    reply = await send(plain, follow, {"response_format": schema, "temperature": 0})
    if isinstance(step := form.read(reply.message.text), str) and (rest := step.removeprefix(reader.said)):
        on_delta(Delta("text", rest))
    return reply


def _combined(message: Message, replies: list[Reply], notices: list[str], cued: list[ToolSpec]) -> Reply:
    """The last answer, with the bill for all that it took."""
    costs, usages = [each.cost for each in replies], [each.usage for each in replies]
    last = replies[-1] if replies else Reply(message=message)
    return Reply(
        message=message.model_copy(update={"model": last.message.model}),
        usage=Usage(
            input=sum(each.input for each in usages),
            output=sum(each.output for each in usages),
            cached=sum(each.cached for each in usages),
            estimated=any(each.estimated for each in usages),
        ),
        cost=None if None in costs else sum(filter(None, costs)),
        cut_off=last.cut_off,
        notices=tuple(dict.fromkeys([*(text for each in replies for text in each.notices), *notices])),
        labels=NO_LABELS.union(*(tool.labels for tool in cued)),
    )
