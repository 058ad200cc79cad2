"""What a plugin has given."""

from gillie.sources.command.tables import SCHEMA, VERSION

__all__ = ["SCHEMA", "VERSION"]
