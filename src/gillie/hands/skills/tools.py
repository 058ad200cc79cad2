"""The tools for skills. With none installed, a request carries only the name of `propose_skill`."""

import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from gillie.core.actions import Action
from gillie.core.charters import Charter
from gillie.core.errors import StorageError
from gillie.core.handles import Context
from gillie.core.messages import ToolSpec
from gillie.core.tools import Result, Tool, tool
from gillie.core.values import Late
from gillie.hands.kit import Kit

if TYPE_CHECKING:
    from gillie.hands.skills import catalogue, history, proposing, using
    from gillie.hands.skills import shelf as shelves
else:
    catalogue, history, proposing, using, shelves = (
        Late(f"gillie.hands.skills.{name}")
        for name in ("catalogue", "history", "proposing", "using", "shelf")
    )

GROUP = "skills"


@dataclass(frozen=True)
class _WithSkills(Tool):
    """It is there only while a skill is."""

    skills: "Callable[[], Iterable[shelves.Skill]]" = tuple

    def serves(self, charter: Charter) -> bool:
        return super().serves(charter) and any(self.skills())


class _Listing(_WithSkills):
    def spec_among(self, tools: Sequence[Tool]) -> ToolSpec:
        skills = list(self.skills())
        description = f"{self.spec.description}\n{catalogue.listing(skills)}"
        return self.spec.model_copy(update={"description": description, "cues": catalogue.cues(skills)})


def tools(kit: Kit) -> list[Tool]:
    root, shelf = kit.home.root / "skills", cache(lambda: shelves.Shelf(kit))
    kit.handles.undo.keepers.append(
        lambda texts: history.History(shelf()).forget(texts) if root.is_dir() else []
    )

    def skills() -> "Iterable[shelves.Skill]":
        with contextlib.suppress(StorageError):  # the health check says why
            yield from shelf().usable() if os.path.isdir(root) else ()  # noqa: PTH112 (never raises)

    return [*_readers(shelf, skills), _proposer(shelf)]


def _readers(
    shelf: "Callable[[], shelves.Shelf]", skills: "Callable[[], Iterable[shelves.Skill]]"
) -> list[Tool]:
    def use_skill(context: Context, name: str, file: str = "") -> Result:
        """Load a skill's steps before a task that it fits, or one of its files. The skills:"""
        return using.use(shelf(), name, file)

    def copy_skill(context: Context, name: str) -> Result:
        """Copy a skill's files into the workspace, so that shell can run its scripts."""
        return using.copy(shelf(), context, name)

    return [
        _Listing(
            use_skill, lambda context, name, file: using.describe_use(shelf(), name, file), skills=skills
        ),
        _WithSkills(
            copy_skill,
            lambda context, name: using.describe_copy(shelf(), context, name),
            lambda context, action: using.is_copied(shelf(), action),
            group=GROUP,
            cues=r"\b(?:copy|run)\b.{0,40}\bskill|\bscript|技能|脚本",
            skills=skills,
        ),
    ]


def _proposer(shelf: "Callable[[], shelves.Shelf]") -> Tool:
    async def take_back(context: Context, action: Action) -> str:
        return proposing.take_back(shelf(), context, action)

    @tool(
        lambda context, **given: proposing.describe(shelf(), context, **given),
        verify=lambda context, action: proposing.is_saved(shelf(), action),
        undo=take_back,
        group=GROUP,
        posts=("chat",),
        cues=r"\b(?:a|new) skill\b|\b(?:improve|update|change|edit|fix|save)\b.{0,40}\bskill|技能",
    )
    def propose_skill(context: Context, name: str, description: str, instructions: str) -> Result:
        """Offer to keep the steps of a task that went well and will come again, or to improve a skill.
        The description says when to use it. The instructions are Markdown, and replace the old ones."""
        return proposing.save(shelf(), context, name, description, instructions)

    return propose_skill
