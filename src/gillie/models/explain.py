"""A failure as one sentence for the owner: the cause, then the next step."""

from gillie.core.errors import ModelError
from gillie.models.endpoint import Endpoint
from gillie.models.failures import Cause, Failure

_OTHER_MODEL = "choose another model with `gillie setup`"


class Unanswered(ModelError):
    def __init__(self, failure: Failure, endpoint: Endpoint) -> None:
        self.cause = failure.cause
        self.what, self.step = _explain(failure, endpoint)
        super().__init__(f"{self.what}: {self.step}.", lasting=self.cause in (Cause.KEY, Cause.CREDIT))


def for_role(error: Unanswered, role: str) -> ModelError:
    """`gillie setup` chooses only the main model, so it is no help with that of another role."""
    if error.cause in (Cause.KEY, Cause.CREDIT, Cause.BUSY, Cause.UNREACHABLE):
        return error
    return ModelError(f"{error.what}: try again, or check the setting `models.{role}`.")


def _explain(failure: Failure, endpoint: Endpoint) -> tuple[str, str]:
    who, provider, quote = endpoint.who, endpoint.provider, _quote(failure, endpoint)
    # Where the status has said it all, the provider's own words would only lengthen the sentence.
    aside = quote if failure.status == 200 else ""
    later = f"try again in a while, or {_OTHER_MODEL}"
    match failure.cause:
        case Cause.KEY:
            return _about_the_key(endpoint, aside)
        case Cause.CREDIT if provider.id == "chatgpt":
            step = f"see https://chatgpt.com/settings/usage, or {_OTHER_MODEL}"
            return "Your ChatGPT plan has reached its usage limit", step
        case Cause.CREDIT:
            return (
                f"{who} says that the account is out of credit{aside}",
                f"add some there, or {_OTHER_MODEL}",
            )
        case Cause.NO_MODEL:
            step = f"run `ollama pull {endpoint.model}`" if provider.id == "ollama" else "check its name"
            return f'{who} has no model "{endpoint.model}"{aside}', f"{step}, or {_OTHER_MODEL}"
        case Cause.NO_TOOLS:
            step = f'set `models.tool_calls` to "auto", or {_OTHER_MODEL}'
            return f"{endpoint.name} cannot call tools", step if endpoint.wire == "chat" else _OTHER_MODEL
        case Cause.NO_ROUTE:
            return f"{who} does not answer as a model's API{quote}", _about_the_address(endpoint)
        case Cause.UNREACHABLE:
            hosted = provider.base_url == endpoint.base_url and not provider.on_this_computer
            step = "check the network and any proxy" if hosted else "start it or check its address"
            step = "name its authority's file in SSL_CERT_FILE" if "certificate" in failure.said else step
            return f"{who} cannot be reached ({failure.said})", f"{step}, then try again"
    return {
        Cause.DROPPED: (f"{who} closed the connection before the reply was whole", later),
        Cause.SILENT: (
            f"{who} did not start its reply in time",
            "try again, or raise `models.first_token_seconds`",
        ),
        Cause.STALLED: (
            f"{who} fell silent in the middle of a reply",
            "try again, or raise `models.gap_seconds`",
        ),
        Cause.BUSY: (f"{who} is limiting requests{quote}", f"try again in {_span(failure.wait)}"),
        Cause.BROKEN: (f"{who} failed{quote}", later),
        Cause.OVERFLOW: (f"The request is too long for {endpoint.name}", f"shorten it, or {_OTHER_MODEL}"),
        Cause.REFUSED: (
            f"{who} refused the request{quote}",
            f"send /clear to start afresh, or {_OTHER_MODEL}",
        ),
    }[failure.cause]


def _about_the_key(endpoint: Endpoint, aside: str) -> tuple[str, str]:
    if endpoint.provider.id == "chatgpt":
        return "ChatGPT no longer accepts the sign-in", "sign in again with `gillie setup`"
    if not endpoint.key:
        return (
            f"{endpoint.who} wants an API key{aside}",
            "give it one with `gillie setup`, or set GILLIE_API_KEY",
        )
    hosted = endpoint.provider.key_url and endpoint.base_url == endpoint.provider.base_url
    check = f"check it at {endpoint.provider.key_url}" if hosted else "check it"
    then = (
        f"correct {endpoint.key_variable}" if endpoint.key_variable else "enter it again with `gillie setup`"
    )
    return f"{endpoint.who} refused the API key{aside}", f"{check}, then {then}"


def _about_the_address(endpoint: Endpoint) -> str:
    if endpoint.wire == "chat":
        return "check the base URL, which usually ends in /v1"
    return f"check the base URL, or use `custom:{endpoint.model}` if it speaks Chat Completions"


def _quote(failure: Failure, endpoint: Endpoint) -> str:
    said = failure.said.replace(endpoint.key, "…") if endpoint.key else failure.said
    said = " ".join("".join(c if c.isprintable() else " " for c in said[:2000]).split()).rstrip(".")
    if said:
        return f' ("{said[:300]}…")' if len(said) > 300 else f' ("{said}")'
    return f" (HTTP {failure.status})" if failure.status else ""


def _span(seconds: float | None) -> str:
    if seconds is None or seconds < 90:
        return "a minute or two"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.0f} hours"
