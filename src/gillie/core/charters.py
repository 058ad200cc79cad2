"""What a run that the owner did not start may use. It holds no words, so forgetting never loosens it."""

from fnmatch import fnmatchcase
from typing import Literal

from gillie.core.messages import Role
from gillie.core.records import Record

Post = Literal["chat", "routine", "task", "agent", "client", "device", "operator", "group", "followup"]

# Those that have a tool unless it says otherwise. An operator works a screen, and has one tool alone.
POSTS: tuple[Post, ...] = ("chat", "routine", "task", "agent")

GROUP_PREFIX = "group-"  # of a group chat's conversation, whose runs have no tool and no memory


class Charter(Record):
    post: Post = "chat"
    tools: tuple[str, ...] | None = None  # patterns with * and ?; None: all that its post has
    model: str = ""
    dollars: float | None = None
    seconds: float | None = None  # of work at a stretch
    rehearsal: bool = False  # it may only read
    origin: str = ""  # the reply that set it up, whose prompt tells who named an address or a path

    @property
    def role(self) -> Role:
        return "screen" if self.post == "operator" else "chat"

    def admits(self, tool: str, posts: tuple[Post, ...]) -> bool:
        """A routine or a caller gets a chat's tool, such as one that makes jobs, only by its exact name."""
        if self.post not in posts:
            by_name = self.post in ("routine", "client", "device", "followup")
            return by_name and "chat" in posts and tool in (self.tools or ())
        return self.tools is None or any(fnmatchcase(tool, pattern) for pattern in self.tools)


CHAT = Charter.model_construct()


def is_group(conversation: str) -> bool:
    return conversation.startswith(GROUP_PREFIX)


def part_of(name: str, call: str) -> str:
    """The id of a sub-agent's conversation or run."""
    return f"{name}.{call}"


def whole(name: str) -> str:
    """The conversation or run that a sub-agent's belongs to. Any other is its own."""
    return name.partition(".")[0]
