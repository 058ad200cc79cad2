"""Tool calls for models that have none of their own. All help for weak models lives here.

The model answers each turn with one JSON object, which the server holds to a schema of all calls.
Replying is one of those calls.
"""

from gillie.models.constrained.adapter import Send, constrained_reply

__all__ = ["Send", "constrained_reply"]
