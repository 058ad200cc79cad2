import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gillie.core.actions import Action, Decision, Effect, Grant, Kind, Origin, Place, Reach, Risk
from gillie.core.labels import NO_LABELS, PRIVATE, UNTRUSTED, Label
from gillie.core.settings import PolicySettings, Rule
from gillie.sentinel.policy import Policy, decide
from gillie.sentinel.warnings import warnings_for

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


READ = action("read", "/home/ann/papers/a")
WRITE = action("write", "/w/a", place="workspace")
WRITE_OUTSIDE = action("write", "/home/ann/papers/a")
SEND = action("send", "sam@example.com")
FETCH = action("fetch", URL)
DELETE = action("delete", "/w/a", place="workspace")
DANGEROUS = action("write", "/w/a", Risk.DANGEROUS, place="workspace")


@pytest.mark.parametrize(
    ("act", "asks_in"),
    [(READ, 0), (FETCH, 0), (WRITE, 1), (WRITE_OUTSIDE, 2), (SEND, 2), (DELETE, 3), (DANGEROUS, 3)],
)
def test_each_mode_asks_before_what_it_should(act, asks_in):
    assert [judge(act, mode=mode).decision for mode in MODES] == ["ask"] * asks_in + ["allow"] * (3 - asks_in)


def test_the_order_is_fixed():
    everything = {"rules": [rule("allow")], "always_ask": ["tool"], "always_allow": ["to*"]}
    assert brief(judge(SEND, disabled=["tool"], **everything)) == "deny disabled"
    assert brief(judge(action("read", "/h/vault", place="off-limits"), **everything)) == "deny off-limits"
    assert brief(judge(SEND, **everything)) == "allow rule"
    assert brief(judge(SEND, always_ask=["tool"], always_allow=["tool"])) == "ask always-ask"
    assert brief(judge(SEND, always_allow=["tool"])) == "allow always-allow"
    assert brief(judge(SEND, PRIVATE, **everything)) == "ask labels:destination"
    assert brief(judge(SEND)) == "ask mode:in-your-name"
    assert brief(judge(DELETE, **everything)) == "ask warning"


def test_the_strictest_rule_wins_and_gives_its_reason():
    mine = Rule(tool="t*", decision="deny", reason="Not on my watch.")
    assert judge(READ, rules=[rule("allow"), mine, rule("ask")]).reason == "Not on my watch."
    assert brief(judge(READ, rules=[rule("allow"), rule("ask")])) == "ask rule"


def test_a_verdict_names_the_version_of_the_policy():
    versions = [judge(READ).policy, judge(READ, mode="cautious").policy, judge(READ, disabled=["x"]).policy]
    assert len(set(versions)) == 3
    assert judge(WRITE).policy == versions[0]


@pytest.mark.parametrize("label", list(Label))
@pytest.mark.parametrize(
    ("kind", "origin", "decision"),
    [
        ("fetch", "model", "ask"),
        ("fetch", "untrusted", "ask"),
        ("fetch", "owner", "allow"),
        ("fetch", "search", "allow"),
        ("fetch", "redirect", "allow"),
        ("send", "search", "ask"),
        ("send", "owner", "allow"),
    ],
)
def test_with_any_label_a_composed_destination_asks(label, kind, origin, decision):
    assert judge(action(kind, URL, origin=origin), frozenset({label}), "hands-off").decision == decision


@pytest.mark.parametrize("origin", list(Origin))
def test_a_private_address_asks_unless_the_owner_typed_it(origin):
    verdict = judge(
        action("fetch", "http://localhost/", place="local-network", origin=origin), mode="hands-off"
    )
    assert verdict.decision == ("allow" if origin == "owner" else "ask")


def test_after_untrusted_content_only_the_workspace_is_free():
    def after(act):
        return brief(judge(act, UNTRUSTED, "hands-off"))

    assert after(WRITE) == "allow mode:hands-off"
    assert after(WRITE_OUTSIDE) == "ask labels:untrusted-change"
    assert after(READ) == "allow mode:read"
    assert after(action("read", "/home/ann/a", origin="untrusted")) == "ask labels:untrusted-path"


@pytest.mark.parametrize(
    ("pattern", "url", "decision"),
    [
        ("https://example.com/*", URL, "allow"),
        ("https://example.com", URL, "allow"),
        ("https://*.example.com/*", "https://docs.example.com/a", "allow"),
        ("https://*.example.com/*", "https://evil.test/.example.com/", "ask"),
        ("https://example.com/*", "https://example.com@evil.test/", "ask"),
        ("https://example.com/b*", URL, "ask"),
        ("https://*", URL, "ask"),
        ("*", URL, "ask"),
        ("*example.com*", "https://evil.test/?example.com", "ask"),
    ],
)
def test_only_a_rule_that_names_the_destination_answers_a_label(pattern, url, decision):
    assert judge(action("fetch", url), PRIVATE, rules=[rule("allow", pattern)]).decision == decision


def test_a_rule_goes_by_where_a_path_really_leads():
    sly = WRITE_OUTSIDE.model_copy(update={"arguments": {"target": "/tmp/ok/link"}})
    assert judge(sly, rules=[rule("deny", "/home/ann/PAPERS/*")]).decision == "deny"
    assert judge(sly, rules=[rule("allow", "/tmp/ok/*")]).decision == "ask"


@pytest.mark.parametrize(
    ("act", "grant", "decision"),
    [
        (FETCH, ("fetch", "https://example.com"), "allow"),
        (FETCH, ("fetch", "https://example.com:8443"), "ask"),
        (action("fetch", "https://example.com.evil.test/"), ("fetch", "https://example.com"), "ask"),
        (action("fetch", URL, place="local-network"), ("fetch", "https://example.com"), "ask"),
        (action("send", URL), ("fetch", "https://example.com"), "ask"),
        (WRITE_OUTSIDE, ("write", "/home/ann/papers"), "allow"),
        (WRITE_OUTSIDE, ("write", "/home/ann/pap"), "ask"),
        (WRITE_OUTSIDE, ("read", "/home/ann/papers"), "ask"),
    ],
)
def test_a_grant_covers_one_kind_of_effect_on_one_thing(act, grant, decision):
    assert judge(act, UNTRUSTED, grants=[grant]).decision == decision


def test_a_lasting_yes_never_opens_a_whole_home_folder():
    assert judge(WRITE_OUTSIDE).reach[0].target == "/home/ann/papers"
    assert judge(action("write", "/home/ann/a")).reach[0].target == "/home/ann/a"


@pytest.mark.parametrize(
    "act",
    [
        action("pay", "shop"),
        action("write", "/w/repo/.git/hooks/pre-commit", place="workspace"),
        action("write", "/w/.envrc", place="workspace"),
        action("write", "/home/ann/.config/autostart/a.desktop"),
        action("read", "/home/ann/.ssh/id_ed25519"),
        action("fetch", "https://example.com/?card=4111+1111+1111+1111"),
        action("fetch", "https://example.com/?id=11010519491231002X"),
        action("fetch", "https://example.com/sk-" + "a" * 30),
    ],
    ids=lambda act: act.effects[0].target[-30:],
)
def test_a_warning_is_once_only(act):
    verdict = judge(act, mode="hands-off", always_allow=["*"])
    assert (brief(verdict), verdict.reach) == ("ask warning", ())


@pytest.mark.parametrize(
    "url", ["https://example.com/4111111111111112", "https://example.com/2026-12-25/risk-report"]
)
def test_ordinary_numbers_draw_no_warning(url):
    assert not warnings_for(action("fetch", url))


TARGETS = st.sampled_from(
    ["/w/a", "/w/.envrc", "/home/ann/papers/a", URL, "http://localhost/", "sam@example.com"]
)
EFFECTS = st.builds(
    Effect,
    kind=st.sampled_from(Kind),
    target=TARGETS,
    place=st.sampled_from(Place),
    origin=st.sampled_from(Origin),
)
ACTIONS = st.builds(
    Action,
    summary=st.just(""),
    risk=st.sampled_from(Risk),
    effects=st.lists(EFFECTS, max_size=3),
    warnings=st.sampled_from([(), (), ("Careful.",)]),
    tool=st.just("tool"),
    arguments=st.fixed_dictionaries({"target": TARGETS}),
)
LISTS = st.sampled_from([(), (), (), ("tool",)])
RULES = st.builds(rule, st.sampled_from(Decision), st.none() | TARGETS | st.just("*"))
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
