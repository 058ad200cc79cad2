"""A request made fit for one endpoint, still in no wire's format."""

import json

from pydantic_core import PydanticSerializationError, to_json

from gillie.core.messages import Request
from gillie.core.records import Json
from gillie.core.values import frozen
from gillie.models.endpoint import Endpoint
from gillie.models.history import Turn, arrange, is_sent
from gillie.models.quirks import Quirks
from gillie.models.schemas import Inexpressible, rewrite

OUTPUT_PARAMETERS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


@frozen
class Prompt:
    endpoint: Endpoint
    quirks: Quirks
    request: Request
    turns: list[Turn]
    tools: list[Json]  # name, description, parameters
    left_out: list[str]  # names of tools

    @property
    def images_left_out(self) -> bool:
        images = (image for message in self.request.messages for image in message.images)
        return not all(is_sent(image, self.quirks) for image in images)


def tool_mark(name: str) -> str:
    return f"tool:{name}"


def prepare(endpoint: Endpoint, quirks: Quirks, request: Request) -> Prompt:
    tools, left_out = [], []
    for tool in request.tools:
        try:
            if tool_mark(tool.name) in quirks.refused:
                raise Inexpressible
            parameters = rewrite(tool.name, tool.parameters, quirks.plain_schemas)
            tools.append({"name": tool.name, "description": tool.description, "parameters": parameters})
        except Inexpressible:
            left_out.append(tool.name)
    return Prompt(
        endpoint, quirks, request, arrange(request.messages, endpoint.name, quirks), tools, left_out
    )


def adjust(body: Json, quirks: Quirks) -> Json:
    """Rename, lower and drop the parameters that this endpoint has refused."""
    for name in [name for name in OUTPUT_PARAMETERS if name in body]:
        limit = body.pop(name)
        body[quirks.output_parameter or name] = min(limit, quirks.max_output or limit)
    return {name: value for name, value in body.items() if name not in quirks.dropped}


def encode(value: object) -> bytes:
    try:
        return to_json(value)
    except PydanticSerializationError:  # half of a surrogate pair, as from a file's name
        return json.dumps(value, ensure_ascii=False).encode(errors="replace")
