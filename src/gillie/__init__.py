"""Gillie, a personal agent. `__all__` is the whole public Python interface; the rest is private.

It is what a plugin needs, and docs/plugins.md says which of each name's fields are meant.
"""

TYPE_CHECKING = False  # importing `typing` would cost more than all the rest of this file
if TYPE_CHECKING:
    from gillie.core.actions import Action, Effect
    from gillie.core.errors import ToolError
    from gillie.core.handles import Context
    from gillie.core.plugins import Channel, ChannelMessage, Plugin, Source

__version__ = "0.1.0"
__all__ = [
    "Action",
    "Channel",
    "ChannelMessage",
    "Context",
    "Effect",
    "Plugin",
    "Source",
    "ToolError",
    "__version__",
]

_MODULES = {
    "Action": "actions",
    "Channel": "plugins",
    "ChannelMessage": "plugins",
    "Context": "handles",
    "Effect": "actions",
    "Plugin": "plugins",
    "Source": "plugins",
    "ToolError": "errors",
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'gillie' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"gillie.core.{_MODULES[name]}"), name)
