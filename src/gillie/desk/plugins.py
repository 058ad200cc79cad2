"""Plugins, as the terminal and the app show and switch them."""

from gillie.app import App
from gillie.core.errors import GillieError, NotFound
from gillie.core.records import Json, well_formed
from gillie.hands.plugins import choices, finding, loading, states
from gillie.hands.plugins.finding import Broken, Installed

TRUSTED = (
    "A plugin is trusted code. It runs inside Gillie with all of your power, and can reach your data and "
    "secrets whatever it declares. Enable it only if you trust its authors."
)


async def listed(app: App) -> list[Json]:
    return [
        _row(each.plugin)
        | {"state": each.state, "enabled": each.enabled, "detail": each.detail, "tools": each.tools}
        for each in await states.standings(app.home, app.environment)
    ]


def _row(plugin: Installed) -> Json:
    said = plugin.declaration
    return {
        "name": plugin.name,
        "package": plugin.package,
        "version": plugin.version,
        "about": said.about if said else "",
        "labels": sorted(said.carried) if said else [],
        "hosts": said.hosts if said else (),
        "folders": said.folders if said else (),
        "channel": said.channel if said else "",
        "source": said.source if said else "",
        "token": plugin.token if said else "",
    }


def declared(name: str) -> Json:
    return _row(_sound(name))


async def enable(app: App, name: str, token: str) -> Json:
    """`token` is that of the declaration which the owner was shown."""
    plugin = _sound(name)
    if token != plugin.token:
        raise GillieError(f"The plugin {name} declares something else by now: read that, then enable it.")
    try:
        tools = await loading.trial(plugin, app.environment)
    except Broken as error:
        raise GillieError(states.broken(plugin, error)) from None
    choices.choose(app.home, name, token)
    return _row(plugin) | {"state": "on", "enabled": True, "detail": "", "tools": tools}


def disable(app: App, name: str) -> Json:
    if name not in (choices.enabled(app.home) or {}):
        _named(name)
    choices.choose(app.home, name, None)
    return {"name": name, "state": "off", "enabled": False}


def _named(name: str) -> Installed:
    if plugin := finding.installed().get(name):
        return plugin
    raise NotFound(f"No plugin called {well_formed(name[:60])} is installed: gillie plugin list shows them.")


def _sound(name: str) -> Installed:
    plugin = _named(name)
    if plugin.fault:
        raise GillieError(states.broken(plugin, plugin.fault))
    return plugin
