"""What to change in a request that was refused, going by the provider's words."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from gillie.core.records import Json
from gillie.models.failures import Cause, Failure
from gillie.models.history import image_mark, thinking_mark
from gillie.models.prompt import OUTPUT_PARAMETERS, Prompt, tool_mark
from gillie.models.quirks import Quirks

_OPTIONAL = ("temperature", "top_p", "top_k", "min_p", "seed", "stream_options", "cache_control")
_LARGEST_IMAGE = 5_000_000  # in base64; the lowest limit among the providers
_BLIND = (
    r"(not|n't) support\w*.{0,30}(image|vision|multi.?modal)|not a (multi.?modal|vlm)|support image input"
    r"|(image|vision|multi.?modal).{0,40}(not|un|only) ?supported|unknown variant .?image_url"
    r"|content\S* must be a string"
)


def remedy(failure: Failure, prompt: Prompt, body: Json) -> Quirks | None:
    """Quirks under which the request is worth sending again, if there are any."""
    if failure.cause in (Cause.KEY, Cause.CREDIT, Cause.NO_TOOLS, Cause.BUSY) or not failure.status:
        return None
    said = failure.said[:5000].lower()
    if failure.cause is Cause.OVERFLOW:  # by bytes, it is the images; by tokens, it is the caller's to solve
        return _without_images(prompt) if failure.status == 413 and "token" not in said else None
    # llama.cpp and some gateways refuse with a 500, so the status is no guide.
    changed = (find(said, prompt, body) for find in _REMEDIES)
    return next((quirks for quirks in changed if quirks and quirks != prompt.quirks), None)


def _output_limit(said: str, prompt: Prompt, body: Json) -> Quirks | None:
    sent = next((name for name in OUTPUT_PARAMETERS if name in body), None)
    if not sent or not re.search(r"max_?(completion_?|output_?|new_)?tokens", said):
        return None
    if sent == "max_tokens" and "max_completion_tokens" in said:
        return replace(prompt.quirks, output_parameter="max_completion_tokens")
    numbers = re.findall(r"\b(\d{1,3},\d{3}\b|\d{3,9}\b)( \(exclusive)?", said)
    limits = [int(number.replace(",", "")) - bool(exclusive) for number, exclusive in numbers]
    if lower := [limit for limit in limits if 512 <= limit < body[sent]]:
        return replace(prompt.quirks, max_output=max(lower))
    return replace(prompt.quirks, dropped=(*prompt.quirks.dropped, sent))


def _parameter(said: str, prompt: Prompt, body: Json) -> Quirks | None:
    names = [name for name in _OPTIONAL if re.search(rf"\b{name}\b", said)]
    if re.search(r"encrypted content is not supported|['\"`(]include['\"`)]", said):
        names.append("include")
    # On Anthropic's wire the cache marks sit inside the messages.
    sent = [name for name in names if name in body or (name == "cache_control" and "system" in body)]
    return replace(prompt.quirks, dropped=tuple(dict.fromkeys((*prompt.quirks.dropped, *sent))))


def _reasoning(said: str, prompt: Prompt, body: Json) -> Quirks | None:
    if "reasoning_content" not in said:
        return None
    wanted = re.search(r"missing|passed back|required|must (be|contain|have|include)", said)
    return replace(prompt.quirks, reasoning="always" if wanted else "never")


def _shape(said: str, prompt: Prompt, body: Json) -> Quirks | None:
    if re.search(r"thought.?signature", said):
        return replace(prompt.quirks, signed_calls=True)
    if re.search(r"tool.call.id.*length of 9", said):
        return replace(prompt.quirks, short_ids=True)
    if re.search(r"role 'user' after role 'tool'", said):
        return replace(prompt.quirks, strict_turns=True)
    if re.search(r"`?text`? is not set|content.{0,30}(null|none|required|missing)", said):
        return replace(prompt.quirks, space_for_null=True)
    return None


def _thinking(said: str, prompt: Prompt, body: Json) -> Quirks | None:
    """First that of finished turns. If it is the open loop's, as after tools were added, that too."""
    if not re.search(r"signature|thinking.{0,40}block|encrypted.content|type 'reasoning'", said):
        return None
    asked = max(place for place, turn in enumerate(prompt.turns) if turn.role == "user")
    finished = [turn for turn in prompt.turns[:asked] if turn.extra]
    return _refusing(prompt, (thinking_mark(turn.extra) for turn in finished or prompt.turns if turn.extra))


def _tools(said: str, prompt: Prompt, body: Json) -> Quirks | None:
    if "function_declarations" in said and not prompt.quirks.plain_schemas:
        return replace(prompt.quirks, plain_schemas=True)
    names = [tool["name"] for tool in prompt.tools]
    places = re.findall(
        r"(?:function_declarations|tools)[.\[](\d{1,4})\b(?!\]?\.(?:tools|function_decl))", said
    )
    blamed = [names[int(place)] for place in places if int(place) < len(names)]
    blamed += [name for name in names if f"schema for function '{name.lower()}'" in said]
    # A complaint about every tool is about something else, and a model without tools is no agent.
    return _refusing(prompt, map(tool_mark, blamed)) if set(blamed) != set(names) else None


def _images(said: str, prompt: Prompt, body: Json) -> Quirks | None:
    without = _without_images(prompt)
    if without and re.search(_BLIND, said) and not re.search(r"format|media.?type|mime", said):
        return replace(prompt.quirks, vision=False)
    return without if re.search(r"image|图片", said) else None


def _without_images(prompt: Prompt) -> Quirks | None:
    """Few providers say which image it was, so the larger half goes, until the request is taken."""
    images = [image for turn in prompt.turns for image in turn.images]
    images += [image for turn in prompt.turns for each in turn.exchanges for image in each.images]
    images.sort(key=lambda image: len(image.data))
    too_large = [image for image in images if len(image.data) > _LARGEST_IMAGE]
    return _refusing(prompt, map(image_mark, too_large or images[len(images) // 2 :])) if images else None


def _refusing(prompt: Prompt, marks: Iterable[str]) -> Quirks:
    return replace(prompt.quirks, refused=tuple(dict.fromkeys((*prompt.quirks.refused, *marks)))[-1000:])


_REMEDIES: tuple[Callable[[str, Prompt, Json], Quirks | None], ...] = (
    _reasoning,
    _tools,
    _output_limit,
    _parameter,
    _images,
    _shape,
    _thinking,
)
