"""Short ways to write an action, a rule and a verdict."""

from gillie.core.actions import Action, Effect, Grant, Reach, Risk
from gillie.core.labels import NO_LABELS
from gillie.core.settings import PolicySettings, Rule
from gillie.sentinel.policy import Policy, decide

MODES = ("cautious", "balanced", "hands-off")
URL = "https://example.com/a?q=1"


def action(kind, target, risk=None, **effect):
    risk = risk or (Risk.READ if kind in ("read", "fetch") else Risk.WRITE)
    effects = (Effect(kind=kind, target=target, **effect),)
    return Action(summary="", risk=risk, effects=effects, tool="tool", arguments={"target": target})


def judge(act, labels=NO_LABELS, mode="balanced", grants=(), **owner):
    grants = [Grant(id="g", reach=Reach(kind=kind, target=target), scope="always") for kind, target in grants]
    return decide(act, labels, Policy(mode, PolicySettings(**owner)), grants)


def brief(verdict):
    return f"{verdict.decision} {verdict.rule}"


def rule(decision, target=None):
    return Rule(tool="tool", decision=decision, arguments={"target": target} if target else {})
