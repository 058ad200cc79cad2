"""The Sentinel's decision: a pure function, in a fixed order.

1. disabled tools, 2. the owner's rules, 3. the always-ask and always-allow lists, 4. labels,
5. risk against the mode, 6. warnings.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from gillie.core.actions import Action, Decision, Effect, Grant, Kind, Origin, Place, Reach, Risk, Verdict
from gillie.core.authority import OWNER
from gillie.core.labels import Label, Labels
from gillie.core.settings import Mode, PolicySettings, Rule
from gillie.sentinel import rules
from gillie.sentinel.addresses import is_resource
from gillie.sentinel.reach import grant_for, reach_of
from gillie.sentinel.spots import is_the_owners
from gillie.sentinel.warnings import about_path, warnings_for

REVISION = 5  # of the built-in steps; raise it when any verdict changes

_CHANGES = (Kind.WRITE, Kind.DELETE, Kind.SEND, Kind.PAY, Kind.RUN)

REASONS = {
    "disabled": "This tool is turned off.",
    "off-limits": "That place is off limits.",
    "confined": "Here, tools reach only the workspace and the public web.",
    "owners-field": "Passwords, PINs, card numbers and one-time codes are typed by the owner alone.",
    "rule": "One of your rules says so.",
    "always-ask": "You chose to be asked before every use of this tool.",
    "always-allow": "You chose to always allow this tool.",
    "labels:new-host": "A command tried to reach a site that you have not allowed.",
    "labels:gesture": "What is typed or clicked there goes to that site or app, in your name.",
    "labels:private-address": "The address is on your own computer or network, and you did not type it.",
    "labels:untrusted-destination": "This address appears only in something that others wrote.",
    "labels:destination": "The model chose this address after reading private or untrusted content.",
    "labels:link": "The text holds a link that you did not type.",
    "labels:untrusted-change": "It changes something outside the workspace after reading what others wrote.",
    "labels:untrusted-path": "This path appears only in something that others wrote.",
    "no-snapshot": "No snapshot can be taken, so it could not be undone.",
    "mode:dangerous": "It is dangerous.",
    "mode:cautious": "In cautious mode, every change needs your yes.",
    "mode:in-your-name": "It goes out in your name.",
    "mode:on-your-behalf": "It goes out from Gillie's own address or number, on your behalf.",
    "mode:deletes": "It deletes something.",
    "mode:outside": "It changes something outside the workspace.",
    "mode:read": "It only reads.",
    "mode:workspace": "It changes nothing outside the workspace.",
    "mode:hands-off": "In hands-off mode, only what is dangerous needs your yes.",
    "grant": "You gave permission for this before.",
    "warning": "It can be allowed only once.",
}


@dataclass(frozen=True)
class Policy:
    mode: Mode
    owner: PolicySettings

    @cached_property
    def version(self) -> str:
        return f"{REVISION}-{hashlib.sha256(repr((self.mode, self.owner)).encode()).hexdigest()[:8]}"

    def guards(self, tool: str, path: str, *, changed: bool) -> bool:
        ruled = any(rules.guards(rule, tool, path) for rule in self.owner.rules)
        return ruled or bool(about_path(path, changed=changed))

    def disables(self, tool: str) -> bool:
        return bool(self.owner.disabled) and _listed(tool, self.owner.disabled)  # asked of all, in each step


class Concern(NamedTuple):
    """A reason to ask. A grant can answer it only if it is about one effect."""

    rule: str
    effect: Effect | None = None


def decide(action: Action, labels: Labels, policy: Policy, grants: Sequence[Grant] = ()) -> Verdict:
    """`grants` are those in force for this conversation, now."""
    matching, named = _rules_about(action, policy)

    def verdict(
        decision: Decision, rule: str, reach: Sequence[Reach] = (), used: Sequence[str] = ()
    ) -> Verdict:
        own = [
            each.reason for each in matching if rule == "rule" and each.decision == decision and each.reason
        ]
        reason = own[0] if own else REASONS[rule]
        return Verdict(
            decision=decision,
            rule=rule,
            reason=reason,
            policy=policy.version,
            reach=tuple(reach),
            grants=tuple(used),
        )

    if denial := _denial(action, policy, matching):
        return verdict(Decision.DENY, denial)

    said, by = _owners_word(action, policy, matching)
    concerns = [Concern(by)] if said == Decision.ASK else []
    concerns += _label_concerns(action, labels, matching if said == Decision.ALLOW else ())
    # A link can mislead its reader, or carry data to its site, however well the recipient is known.
    if labels and any(effect.links for effect in action.effects):
        concerns.append(Concern("labels:link"))
    by_mode = _mode_concerns(action, policy.mode) if said is None else []
    bare = [Concern("no-snapshot")] * (not action.undoable and any(map(_needs_snapshot, action.effects)))
    # The first concern is the one that the owner reads.
    concerns += by_mode + bare if action.risk == Risk.DANGEROUS else bare + by_mode
    concerns = [concern for concern in concerns if concern.effect not in named]
    if warnings_for(action):
        concerns.append(Concern("warning"))

    answers = [(concern, grant_for(concern.effect, grants, action.identity)) for concern in concerns]
    if unanswered := [concern for concern, grant in answers if grant is None]:
        reach = reach_of([each.effect for each in unanswered], action.identity)
        return verdict(Decision.ASK, unanswered[0].rule, reach=reach)
    if answers:
        return verdict(Decision.ALLOW, "grant", used=sorted({grant.id for _, grant in answers if grant}))
    return verdict(Decision.ALLOW, by or ("rule" if named else _why_harmless(action, policy.mode)))


def _rules_about(action: Action, policy: Policy) -> tuple[list[Rule], list[Effect]]:
    """The rules for the action as a whole, and those connections of a command that a rule allows.

    To a rule, a connection is the argument `url`. Allowing it says nothing of the command itself.
    """
    matching = [rule for rule in policy.owner.rules if rules.applies(rule, action)]
    named, command = [], any(e.kind == Kind.RUN or e.origin == Origin.COMMAND for e in action.effects)
    for effect in (each for each in action.effects if command and each.kind in (Kind.FETCH, Kind.SEND)):
        arguments = action.arguments | {"url": effect.target}
        connection = action.model_copy(update={"effects": (effect,), "arguments": arguments})
        for rule in (each for each in policy.owner.rules if rules.applies(each, connection)):
            if rule.decision != Decision.ALLOW:
                matching.append(rule)
            elif rules.names(rule, effect):
                named.append(effect)
    return matching, named


def _listed(tool: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(tool, pattern) for pattern in patterns)


def _denial(action: Action, policy: Policy, matching: Sequence[Rule]) -> str:
    if policy.disables(action.tool):
        return "disabled"
    if any(effect.place == Place.OFF_LIMITS for effect in action.effects):
        return "off-limits"
    if policy.owner.confined and any(map(_breaks_out, action.effects)):
        return "confined"
    if action.spot and is_the_owners(action.spot):
        return "owners-field"
    return "rule" if any(rule.decision == Decision.DENY for rule in matching) else ""


def _breaks_out(effect: Effect) -> bool:
    if effect.kind in (Kind.FETCH, Kind.SEND, Kind.PAY):
        return effect.place == Place.LOCAL_NETWORK
    return effect.place != Place.WORKSPACE


def _owners_word(action: Action, policy: Policy, matching: Sequence[Rule]) -> tuple[Decision | None, str]:
    if matching:
        return (
            Decision.ASK if any(rule.decision == Decision.ASK for rule in matching) else Decision.ALLOW
        ), "rule"
    if _listed(action.tool, policy.owner.always_ask):
        return Decision.ASK, "always-ask"
    if _listed(action.tool, policy.owner.always_allow):
        return Decision.ALLOW, "always-allow"
    return None, ""


def _label_concerns(action: Action, labels: Labels, allowing: Sequence[Rule]) -> list[Concern]:
    return [
        Concern(rule, effect)
        for effect in action.effects
        if (rule := _label_rule(effect, labels)) and not any(rules.names(each, effect) for each in allowing)
    ]


def _label_rule(effect: Effect, labels: Labels) -> str:
    if effect.kind in (Kind.FETCH, Kind.SEND, Kind.PAY):
        if effect.origin == Origin.COMMAND:  # nobody can tell what a program will send
            return "labels:new-host"
        if effect.origin == Origin.SHOWN:  # nor where a page or an app will pass it on to
            return "labels:gesture"
        if effect.place == Place.LOCAL_NETWORK and effect.origin != Origin.OWNER:
            return "labels:private-address"
        # A search result or a redirect is leave to download, not to upload.
        offered = effect.kind == Kind.FETCH and effect.origin in (Origin.SEARCH, Origin.REDIRECT)
        if not labels or effect.origin == Origin.OWNER or offered:
            return ""
        return "labels:untrusted-destination" if effect.origin == Origin.UNTRUSTED else "labels:destination"
    if Label.UNTRUSTED not in labels or effect.place == Place.WORKSPACE:
        return ""
    if effect.kind == Kind.READ:
        return "labels:untrusted-path" if effect.origin == Origin.UNTRUSTED else ""
    # As with a recipient. Not so a file on this computer, which a program may act on.
    theirs = effect.kind == Kind.WRITE and effect.origin == Origin.OWNER and is_resource(effect.target)
    return "" if theirs else "labels:untrusted-change"


def _needs_snapshot(effect: Effect) -> bool:
    changes_file = effect.kind in (Kind.WRITE, Kind.DELETE) and not is_resource(effect.target)
    return changes_file or effect.kind == Kind.RUN


def _mode_concerns(action: Action, mode: Mode) -> list[Concern]:
    if action.risk == Risk.DANGEROUS:
        return [Concern("mode:dangerous")]
    changes = [effect for effect in action.effects if effect.kind in _CHANGES]
    if mode == "cautious" and (changes or action.risk == Risk.WRITE):
        return [Concern("mode:cautious", effect) for effect in changes] or [Concern("mode:cautious")]
    if mode == "hands-off":
        return []
    return [Concern(rule, effect) for effect in changes if (rule := _balanced_rule(effect, action.identity))]


def _balanced_rule(effect: Effect, identity: str) -> str:
    if effect.kind in (Kind.SEND, Kind.PAY):
        return "mode:in-your-name" if identity == OWNER else "mode:on-your-behalf"
    if effect.kind == Kind.DELETE:
        return "mode:deletes"
    return "" if effect.place == Place.WORKSPACE else "mode:outside"


def _why_harmless(action: Action, mode: Mode) -> str:
    if action.risk == Risk.READ:
        return "mode:read"
    return "mode:hands-off" if mode == "hands-off" else "mode:workspace"
