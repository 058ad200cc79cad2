"""Storing and deleting the owner's secrets. Those of sources, sites and MCP servers are not among them."""

from gillie.app import App
from gillie.channels import tables as channels
from gillie.core.errors import GillieError
from gillie.hands.browser import logins
from gillie.models.catalogue import PROVIDERS
from gillie.models.chatgpt import TOKENS
from gillie.outbox import subscriptions
from gillie.sources import credentials

# By how their names begin, with the commands that look after them.
KEPT_ELSEWHERE = {
    credentials.PREFIX: "a source's: use gillie source login, or gillie source remove",
    logins.PREFIX: "a site's password: use gillie browser password",
    subscriptions.PREFIX: "a browser's, for notifications: switch those off in its Settings",
    channels.PREFIX: "a channel's: use gillie channel login, or gillie channel remove",
    "mcp:": "an MCP server's: use gillie mcp login, or gillie mcp remove",
    "device:": "this device's key: use gillie device leave",
    "home-assistant:": "Home Assistant's: use gillie home connect, or gillie home disconnect",
}


def store(app: App, name: str, value: str, host: str, lent: bool = True) -> None:
    """Under a name that Gillie's own models or outbox look for, it is never lent."""
    _refuse_others(name)
    own = {TOKENS, "NTFY_TOKEN", *(variable for each in PROVIDERS.values() for variable in each.variables)}
    app.vault.set(name, value, host, lent=lent and name.partition(":")[0] not in own)


def delete(app: App, name: str) -> None:
    _refuse_others(name)
    app.vault.delete(name)


def _refuse_others(name: str) -> None:
    for prefix, whose in KEPT_ELSEWHERE.items():
        if name.startswith(prefix):
            raise GillieError(f"That secret is {whose}.")
