import pytest

from gillie.core.actions import Effect, Origin, Risk
from gillie.core.labels import NO_LABELS, PRIVATE, UNTRUSTED, Label
from gillie.core.settings import Rule
from gillie.sentinel.warnings import warnings_for
from tests.support.policies import MODES, URL, action, brief, judge, rule

READ = action("read", "/home/ann/papers/a")
WRITE = action("write", "/w/a", place="workspace")
WRITE_OUTSIDE = action("write", "/home/ann/papers/a")
SEND = action("send", "sam@example.com")
FETCH = action("fetch", URL)
DELETE = action("delete", "/w/a", place="workspace")
DANGEROUS = action("write", "/w/a", Risk.DANGEROUS, place="workspace")
COMMAND = action("run", "make", place="workspace").model_copy(update={"arguments": {"command": "make"}})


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


def connecting(kind, url=URL):
    reached = Effect(kind=kind, target=url, origin="command")
    return COMMAND.model_copy(update={"effects": (*COMMAND.effects, reached)})


@pytest.mark.parametrize(
    ("act", "named"), [(SEND, "mode:in-your-name"), (DELETE, "mode:deletes"), (WRITE_OUTSIDE, "mode:outside")]
)
def test_balanced_mode_says_which_reason_applies(act, named):
    assert judge(act).rule == named


@pytest.mark.parametrize("labels", [NO_LABELS, frozenset(Label)])
def test_a_sandboxed_command_asks_only_in_cautious_mode(labels):
    assert [judge(COMMAND, labels, mode).decision for mode in MODES] == ["ask", "allow", "allow"]


@pytest.mark.parametrize("act", [COMMAND, WRITE])
@pytest.mark.parametrize("mode", MODES)
def test_a_change_without_a_snapshot_asks_each_time(act, mode):
    bare = act.model_copy(update={"undoable": False})
    verdict = judge(bare, mode=mode, grants=[("write", "/w")], always_allow=["*"])
    assert (brief(verdict), verdict.reach) == ("ask no-snapshot", ())
    assert judge(READ.model_copy(update={"undoable": False}), mode=mode).decision == "allow"


@pytest.mark.parametrize(
    ("kind", "granted", "expected"),
    [
        ("fetch", None, "ask labels:new-host"),
        ("fetch", "fetch", "allow grant"),
        ("fetch", "send", "allow grant"),
        ("send", "fetch", "ask labels:new-host"),
        ("send", "send", "allow grant"),
    ],
)
@pytest.mark.parametrize("mode", ["balanced", "hands-off"])
def test_a_command_reaches_only_granted_sites(kind, granted, expected, mode):
    grants = [(granted, "https://example.com")] if granted else []
    assert brief(judge(connecting(kind), mode=mode, grants=grants)) == expected


@pytest.mark.parametrize(
    ("decision", "arguments", "mode", "expected"),
    [
        ("allow", {"url": "https://example.com"}, "balanced", "allow rule"),
        ("allow", {"url": "https://example.com", "command": "make"}, "balanced", "allow rule"),
        ("allow", {"url": "https://example.com", "command": "git *"}, "balanced", "ask labels:new-host"),
        ("allow", {"url": "https://example.com"}, "cautious", "ask mode:cautious"),
        ("allow", {"url": "https://*"}, "hands-off", "ask labels:new-host"),
        ("allow", {"command": "make"}, "hands-off", "ask labels:new-host"),
        ("deny", {"url": "https://example.com/*"}, "hands-off", "deny rule"),
    ],
)
def test_to_a_rule_a_connection_is_the_argument_url(decision, arguments, mode, expected):
    mine = Rule(tool="tool", decision=decision, arguments=arguments)
    assert brief(judge(connecting("send"), mode=mode, rules=[mine])) == expected


def test_a_command_outside_the_sandbox_is_called_dangerous_before_all_else():
    outside = action("run", "make", Risk.DANGEROUS).model_copy(update={"undoable": False})
    assert brief(judge(outside, mode="hands-off")) == "ask mode:dangerous"
