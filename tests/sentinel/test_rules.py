import pytest

from gillie.core.actions import Action, Effect, Kind, Place, Risk
from gillie.core.labels import NO_LABELS
from gillie.core.settings import PolicySettings, Rule
from gillie.sentinel.policy import Policy, decide


def verdict(command, mode="cautious", **patterns):
    effects = (Effect(kind=Kind.RUN, target=command, place=Place.WORKSPACE),)
    action = Action(
        summary="", risk=Risk.WRITE, effects=effects, tool="shell", arguments={"command": command}
    )
    rules = [Rule(tool="shell", decision=key, arguments={"command": each}) for key, each in patterns.items()]
    return decide(action, NO_LABELS, Policy(mode, PolicySettings(rules=rules))).decision


@pytest.mark.parametrize("pattern", ["echo *", "echo"])
@pytest.mark.parametrize(
    "command", ["echo", "echo a", "echo 'a && touch b'", "echo a; echo $(echo b)", "echo a >/dev/null 2>&1"]
)
def test_an_allow_rule_covers_a_line_of_that_program_alone(pattern, command):
    assert (verdict(command), verdict(command, allow=pattern)) == ("ask", "allow")


@pytest.mark.parametrize(
    "command",
    [
        "echo a && touch b",
        "echo a\ntouch b",
        "echo a | tee b",
        "echo $(touch b)",
        'echo "`touch b`"',
        "echo a > b",
        "echo a >& b",
        "{ echo a; } >> b",
        "echo a > >(tee b)",
        "echo <<E\n$(touch b)\nE",
        "echo() { touch b; }; echo",
        "PATH=. echo a",
        "PATH=.; echo a",
        "for PATH in .; do echo a; done",
        "./echo a",
        "'echo x' a",
        "echoes a",
        "echo 'a",
    ],
)
def test_an_allow_rule_covers_nothing_else_in_the_line(command):
    assert verdict(command, allow="echo *") == "ask"


@pytest.mark.parametrize(
    ("pattern", "command", "decision"),
    [
        ("timeout *", "timeout 5 touch b", "ask"),
        ("git status", "git status", "allow"),
        ("git status", "git status --short", "ask"),
        ("git log *", "git log", "allow"),
        ("cat notes/*", "cat notes/a", "allow"),
        ("cat notes/*", "cat notes/../a", "ask"),
        ("curl *", "curl -o /dev/null https://a.test/", "allow"),
        ("make && date > built", "make && date > built", "allow"),
        ("*", "make && date > built", "allow"),
        ("rm *", "rm a", "ask"),
    ],
)
def test_how_far_an_allow_rule_reaches(pattern, command, decision):
    assert verdict(command, allow=pattern) == decision


@pytest.mark.parametrize("decision", ["deny", "ask"])
@pytest.mark.parametrize("pattern", ["curl", "curl *", "/usr/bin/curl *"])
@pytest.mark.parametrize(
    "command",
    [
        "curl",
        "/bin/curl x",
        "ls && CURL.exe x",
        "A=1 env c'ur'l x",
        "sh -c 'echo $(curl x)'",
        "ls | xargs curl",
    ],
)
def test_a_rule_that_tightens_catches_any_simple_command(decision, pattern, command):
    assert verdict(command, "hands-off") == "allow"
    assert verdict(command, "hands-off", allow="*", **{decision: pattern}) == decision


@pytest.mark.parametrize(
    ("pattern", "command", "decision"),
    [
        ("git push *", "sudo /usr/bin/git -C site push", "deny"),
        ("git push", "git push origin", "deny"),
        ("git push *", "git pull", "allow"),
        ("curl", "echo curl; curlie x", "allow"),
        ("*taxes*", "cat < Taxes/a", "deny"),
        ("/opt/*", "ls; /opt/tool", "deny"),
        ("/opt/*", "ls", "allow"),
    ],
)
def test_how_far_a_deny_rule_reaches(pattern, command, decision):
    assert verdict(command, "hands-off", deny=pattern) == decision
