import asyncio
import contextlib
import tempfile
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gillie.core.actions import Action, Decision, Effect, Grant, Kind, Origin, Place, Reach, Risk
from gillie.core.handles import Context
from gillie.core.labels import Label
from gillie.core.settings import PolicySettings, Rule
from gillie.core.tools import Result, Tool
from gillie.sentinel.policy import REASONS, Policy, decide
from gillie.sentinel.warnings import warnings_for
from tests.support.kernel import Kernel
from tests.support.policies import MODES, URL, rule
from tests.support.scripted import Scripted, call

TARGETS = st.sampled_from(
    ["/w/a", "/w/.envrc", "/home/ann/papers/a", URL, "http://localhost/", "sam@example.com"]
)
EFFECTS = st.builds(
    Effect,
    kind=st.sampled_from(Kind),
    target=TARGETS,
    place=st.sampled_from(Place),
    origin=st.sampled_from(Origin),
    links=st.sampled_from([(), (), (), (URL,)]),
)
ACTIONS = st.builds(
    Action,
    summary=st.just(""),
    risk=st.sampled_from(Risk),
    effects=st.lists(EFFECTS, max_size=3),
    warnings=st.sampled_from([(), (), ("Careful.",)]),
    undoable=st.sampled_from([True, True, False]),
    tool=st.just("tool"),
    arguments=st.fixed_dictionaries({"target": TARGETS}),
)
LISTS = st.sampled_from([(), (), (), ("tool",)])
RULES = st.builds(rule, st.sampled_from(Decision), st.none() | TARGETS | st.just("*")) | st.builds(
    Rule, tool=st.just("tool"), decision=st.sampled_from(Decision), arguments=st.just({"url": URL})
)
OWNERS = st.builds(
    PolicySettings, disabled=LISTS, always_ask=LISTS, always_allow=LISTS, rules=st.lists(RULES, max_size=2)
)
POLICIES = st.builds(Policy, st.sampled_from(MODES), OWNERS)
LABELS = st.frozensets(st.sampled_from(Label))
STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}

seeded = settings(derandomize=True, database=None, max_examples=300, deadline=None)


def all_grants(act):
    reaches = [
        Reach(kind=e.kind, target=t, local=True)
        for e in act.effects
        for t in (e.target, "/", "https://example.com")
    ]
    return [Grant(id="g", reach=reach, scope="always") for reach in reaches]


@seeded
@given(ACTIONS, LABELS, LABELS, POLICIES, st.booleans())
def test_adding_a_label_never_loosens_a_verdict(act, labels, more, policy, granted):
    grants = all_grants(act)[:3] if granted else []
    before, after = decide(act, labels, policy, grants), decide(act, labels | more, policy, grants)
    assert STRICTNESS[after.decision] >= STRICTNESS[before.decision]


@seeded
@given(ACTIONS.filter(warnings_for), LABELS, POLICIES)
def test_no_grant_passes_a_warning(act, labels, policy):
    verdict = decide(act, labels, policy, all_grants(act))
    assert (verdict.decision != "allow", verdict.reach) == (True, ())


@seeded
@given(ACTIONS, LABELS, POLICIES)
def test_a_denial_always_wins(act, labels, policy):
    owner = policy.owner.model_copy(update={"rules": (*policy.owner.rules, rule("deny"), rule("allow"))})
    assert decide(act, labels, Policy(policy.mode, owner), all_grants(act)).decision == "deny"


@seeded
@given(ACTIONS, LABELS, POLICIES)
def test_granting_what_a_verdict_offers_settles_it(act, labels, policy):
    verdict = decide(act, labels, policy)
    grants = [Grant(id="g", reach=reach, scope="always") for reach in verdict.reach]
    assert decide(act, labels, policy, grants).decision == ("allow" if grants else verdict.decision)


@seeded
@given(ACTIONS, ACTIONS)
def test_a_changed_action_has_another_digest(first, second):
    def exact(act):
        return act.risk, act.warnings, act.arguments, [(e.kind, e.target, e.place) for e in act.effects]

    assert (first.digest() == second.digest()) == (exact(first) == exact(second))


def adding(act, **effect):
    return act.model_copy(update={"effects": (*act.effects, Effect(**effect))})


@seeded
@given(ACTIONS, LABELS, POLICIES)
def test_every_verdict_has_its_sentence(act, labels, policy):
    verdict = decide(act, labels, policy)
    assert verdict.reason == REASONS[verdict.rule]


@seeded
@given(ACTIONS, LABELS, OWNERS)
def test_a_more_careful_mode_never_loosens_a_verdict(act, labels, owner):
    found = [STRICTNESS[decide(act, labels, Policy(mode, owner)).decision] for mode in MODES]
    assert found == sorted(found, reverse=True)


@seeded
@given(ACTIONS, LABELS, POLICIES, st.sampled_from(["write", "delete", "run"]))
def test_no_grant_passes_a_change_without_a_snapshot(act, labels, policy, kind):
    act = adding(act, kind=kind, target="/w/a", place="workspace").model_copy(update={"undoable": False})
    verdict = decide(act, labels, policy, all_grants(act))
    assert (verdict.decision != "allow", verdict.reach) == (True, ())


@seeded
@given(ACTIONS, LABELS, POLICIES, st.sampled_from(["fetch", "send"]))
def test_a_command_reaches_no_site_that_nothing_names(act, labels, policy, kind):
    grants = all_grants(act)
    act = adding(act, kind=kind, target="https://unnamed.test/", origin="command")
    assert decide(act, labels, policy, grants).decision != "allow"


@seeded
@given(ACTIONS, LABELS, POLICIES)
def test_leave_to_download_is_never_leave_to_upload(act, labels, policy):
    act = adding(act, kind="send", target="https://files.test/", origin="command")
    download = Grant(id="g", reach=Reach(kind="fetch", target="https://files.test"), scope="always")
    assert decide(act, labels, policy, [download]) == decide(act, labels, policy)


@seeded
@given(ACTIONS, LABELS.filter(bool), POLICIES)
def test_no_grant_for_a_recipient_passes_a_link(act, labels, policy):
    act = adding(act, kind="send", target="sam@example.com", origin="owner", links=(URL,))
    assert decide(act, labels, policy, all_grants(act)).decision != "allow"


PARTS = {
    "risk": st.sampled_from(["write", "dangerous"]),
    "effects": st.lists(
        st.builds(Effect, kind=st.sampled_from(["send", "pay"]), target=st.sampled_from(["a@x.test", URL])),
        min_size=1,
        max_size=2,
    ),
    "facts": st.dictionaries(st.sampled_from("ab"), st.sampled_from("12")),
    "warnings": st.lists(st.sampled_from(["Careful.", "Mind the gap."]), unique=True),
}
CHANGES = st.one_of([st.fixed_dictionaries({name: part}) for name, part in PARTS.items()])


@settings(seeded, max_examples=20)
@given(st.fixed_dictionaries(PARTS), CHANGES, st.booleans())
def test_a_changed_action_voids_its_approval_at_the_gate(parts, change, restart):
    assume(parts != parts | change)
    described, ran = [Action(summary="Do it", **parts)], []

    async def deed(context: Context) -> Result:
        ran.append(described[-1])
        return Result("Done.")

    async def trial(kernel):
        await kernel.restart(Tool(deed, lambda context: described[-1]))
        kernel.set(policy__always_ask=["deed"])
        asked = await kernel.ask("Do it.", call("deed"))
        kernel.app.sentinel.approvals.settle(asked["approvals"][0]["id"], True)
        described.append(Action(summary="Do it", **parts | change))
        if restart:
            await kernel.restart()
        again = await kernel.finish(asked["run"])
        assert (ran, len(again["approvals"])) == ([], 1)
        await kernel.answer(again)
        assert ran == described[-1:]

    async def in_a_new_home(folder, model):
        kernel = Kernel(Path(folder).resolve(), model)
        try:
            await trial(kernel)
        finally:
            await kernel.close()

    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Scripted()) as model:
        asyncio.run(in_a_new_home(folder, model))
