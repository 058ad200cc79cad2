"""The first half of a call's way: validate, describe, decide. Nothing here has an effect."""

import difflib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from gillie.core.actions import Action, Decision, Effect, Kind, Risk, Verdict
from gillie.core.errors import ToolError
from gillie.core.gate import Scene
from gillie.core.handles import Context
from gillie.core.messages import ToolCall
from gillie.core.records import Json
from gillie.core.settings import Rule, Settings
from gillie.core.tools import Tool
from gillie.sentinel.calls import Calls
from gillie.sentinel.execution import Held
from gillie.sentinel.folders import RealFolders
from gillie.sentinel.grants import Grants
from gillie.sentinel.origins import locate
from gillie.sentinel.policy import Policy, decide
from gillie.sentinel.warnings import warnings_for

REPEAT = "The same call was cut off earlier, and may already have taken effect."


class Undescribed(ToolError):
    """A tool looked at a call and found that it cannot work. Saying why may tell of the owner's files."""


@dataclass(frozen=True, slots=True)
class Case:
    call: ToolCall
    tool: Tool
    arguments: Json
    action: Action
    verdict: Verdict


class Judge:
    def __init__(
        self,
        tools: Mapping[str, Tool],
        settings: Callable[[], Settings],
        folders: RealFolders,
        grants: Grants,
        calls: Calls,
    ) -> None:
        self._tools, self._settings, self._folders = tools, settings, folders
        self._grants, self._calls = grants, calls
        self._policy: tuple[Settings, Policy] | None = None

    def policy(self) -> Policy:
        settings = self._settings()
        if self._policy is None or self._policy[0] is not settings:
            rules = tuple(map(_with_home_expanded, settings.policy.rules))
            self._policy = (
                settings,
                Policy(settings.mode, settings.policy.model_copy(update={"rules": rules})),
            )
        return self._policy[1]

    def case(self, call: ToolCall, scene: Scene, context: Context) -> Case:
        """Raises `ToolError` for a call that cannot be carried out, whatever the policy."""
        tool = self._tool(call)
        arguments = tool.parameters.read(call.arguments)
        if self.policy().disables(tool.name):
            action = Action(summary=tool.name, risk=Risk.READ, tool=tool.name)
        else:
            action = self._complete(_describe(tool, context, arguments), call, arguments, scene)
        verdict = decide(action, scene.labels, self.policy(), self._grants.in_force(scene.conversation))
        return Case(call, tool, arguments, action, verdict)

    def permit(self, case: Case, scene: Scene, effect: Effect) -> None:
        """Judge an effect that a call comes to while it runs, such as a redirect."""
        effect = locate(effect, scene, self._folders)
        described = [
            each for each in case.action.effects if (each.kind, each.target) == (effect.kind, effect.target)
        ]
        if any(each.place == effect.place for each in described):
            return
        if effect.kind != Kind.FETCH:
            raise ToolError("The tool tried something that it had not described.")
        if described:  # its name has turned out to lead somewhere private
            effect = effect.model_copy(update={"origin": described[0].origin})
        # The call as a whole has been allowed, so only what is said of this effect counts.
        policy = self.policy()
        rules = tuple(rule for rule in policy.owner.rules if rule.arguments)
        policy = Policy(policy.mode, policy.owner.model_copy(update={"always_ask": (), "rules": rules}))
        arguments = dict.fromkeys(case.arguments, effect.target)
        alone = Action(
            summary="", risk=Risk.READ, effects=(effect,), tool=case.tool.name, arguments=arguments
        )
        if (
            decide(alone, scene.labels, policy, self._grants.in_force(scene.conversation)).decision
            != Decision.ALLOW
        ):
            raise Held(effect)

    def _tool(self, call: ToolCall) -> Tool:
        if call.problem:
            raise ToolError(f"Not run: {call.problem}")
        if call.name not in self._tools:
            enabled = [name for name in self._tools if not self.policy().disables(name)]
            near = difflib.get_close_matches(call.name[:100], enabled, cutoff=0.5) or enabled
            raise ToolError(f"There is no tool called {call.name[:100]}. Use one of: {', '.join(near)}.")
        return self._tools[call.name]

    def _complete(self, action: Action, call: ToolCall, arguments: Json, scene: Scene) -> Action:
        held = self._calls.held(call.ref)
        effects = (*(locate(effect, scene, self._folders) for effect in action.effects), *held)
        onward = [effect.target for effect in held if all(effect.target != e.target for e in action.effects)]
        summary = f"{action.summary}, which leads on to {onward[-1]}" if onward else action.summary
        action = action.model_copy(
            update={"tool": call.name, "arguments": arguments, "effects": effects, "summary": summary}
        )
        repeat = (REPEAT,) * self._calls.may_have_happened(action, scene.run)
        return action.model_copy(update={"warnings": warnings_for(action) + repeat})


def _describe(tool: Tool, context: Context, arguments: Json) -> Action:
    try:
        return tool.describe(context, **arguments)
    except ToolError as error:
        raise Undescribed(str(error)) from error
    except Exception as error:  # a fault in one tool must not end the run
        raise Undescribed(f"Not run: {type(error).__name__}: {error}") from error


def _with_home_expanded(rule: Rule) -> Rule:
    patterns = {name: os.path.expanduser(pattern) for name, pattern in rule.arguments.items()}  # noqa: PTH111
    return rule.model_copy(update={"arguments": patterns})
