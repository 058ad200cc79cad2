"""The first half of a call's way: validate, describe, decide. Nothing here has an effect."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass

from gillie.core.actions import Action, Decision, Effect, Kind, Risk, Verdict
from gillie.core.errors import ToolError
from gillie.core.gate import Scene
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE
from gillie.core.messages import ToolCall
from gillie.core.records import Json, well_formed
from gillie.core.tools import Result, Tool
from gillie.sentinel.calls import Calls
from gillie.sentinel.execution import Held
from gillie.sentinel.folders import CallFolders
from gillie.sentinel.grants import Grants
from gillie.sentinel.handles import Handles
from gillie.sentinel.origins import locate
from gillie.sentinel.policy import Policy, decide
from gillie.sentinel.warnings import warnings_for

REPEAT = "The same call was cut off earlier, and may already have taken effect."


@dataclass(frozen=True, slots=True)
class Case:
    call: ToolCall
    tool: Tool
    arguments: Json
    action: Action
    verdict: Verdict


class Judge:
    def __init__(self, tools: Mapping[str, Tool], handles: Handles, grants: Grants, calls: Calls) -> None:
        self._tools, self._handles, self._grants, self._calls = tools, handles, grants, calls
        self._folders, self.policy = handles.folders, handles.policy

    def case(self, call: ToolCall, scene: Scene) -> Case:
        """Raises `ToolError` for a call that cannot be carried out, whatever the policy."""
        tool = self._tool(call)
        arguments = tool.parameters.read(call.arguments)
        if self.policy().disables(tool.name):
            return self._decide(call, tool, arguments, Action(summary=tool.name, risk=Risk.READ), scene)
        context = self._handles.context(scene.conversation, call.ref, tool.name)
        try:
            action = tool.describe(context, **arguments)
        except Exception as error:  # a fault in one tool must not end the run
            why = str(error) if isinstance(error, ToolError) else f"Not run: {type(error).__name__}: {error}"
            return self._failed_look(call, tool, arguments, context, why, scene)
        return self._decide(call, tool, arguments, action, scene)

    def _failed_look(
        self, call: ToolCall, tool: Tool, arguments: Json, context: Context, why: str, scene: Scene
    ) -> Case:
        """Why a call cannot work may tell what a file holds, so the answer is judged as a read of it."""
        paths = (
            list(dict.fromkeys(context.folders.resolved)) if isinstance(context.folders, CallFolders) else []
        )
        if not paths:
            raise ToolError(why)

        async def answer(context: Context, **arguments: object) -> Result:
            return Result(why, PRIVATE, failed=True)

        effects = tuple(Effect(kind=Kind.READ, target=well_formed(str(path))) for path in paths)
        look = Action(
            summary=well_formed(f"Look at {self._folders.show(paths[0])}"), risk=Risk.READ, effects=effects
        )
        return self._decide(call, Tool(answer, tool.describe), arguments, look, scene)

    def _decide(self, call: ToolCall, tool: Tool, arguments: Json, action: Action, scene: Scene) -> Case:
        action = self._complete(action, call, arguments, scene)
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
            summary="", risk=Risk.READ, effects=(effect,), tool=case.call.name, arguments=arguments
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
        repeat = (REPEAT,) * (
            action.risk != Risk.READ and self._calls.may_have_happened(action, scene.conversation)
        )
        return action.model_copy(update={"warnings": warnings_for(action) + repeat})
