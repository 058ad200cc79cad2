import stat
import sys

import pytest

from gillie.core.errors import GillieError
from gillie.home.config import NAMES, Config, variable
from gillie.home.folder import Home


@pytest.fixture
def home(tmp_path):
    return Home.open({"GILLIE_HOME": str(tmp_path / "home")})


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_the_home_is_private_even_if_it_was_made_by_someone_else(tmp_path):
    tmp_path.chmod(0o755)
    assert stat.S_IMODE(Home.open({"GILLIE_HOME": str(tmp_path)}).root.stat().st_mode) == 0o700


def test_every_setting_has_a_variable_that_wins(home):
    home.config.write_text('mode = "cautious"\n[limits]\nsteps = 5\nrepeats = 9\n')
    environment = {
        "GILLIE_MODE": "hands-off",
        "GILLIE_LIMITS_STEPS": "7",
        "GILLIE_ADDRESSES": "a@example.com, b@example.com",
        "GILLIE_API_KEY": "12345",
        "GILLIE_NETWORK_FAKE_IP": "true",
        "GILLIE_POLICY_RULES": '[{"tool": "shell", "decision": "deny"}]',
    }
    settings = Config(home, environment)()
    assert (settings.mode, settings.limits.steps, settings.limits.repeats) == ("hands-off", 7, 9)
    assert settings.addresses == ("a@example.com", "b@example.com")
    assert (settings.api_key, settings.network.fake_ip, settings.policy.rules[0].tool) == (
        "12345",
        True,
        "shell",
    )
    assert len({variable(name) for name in NAMES}) == len(NAMES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_reads_the_same_however_it_was_saved(home, encoding):
    home.config.write_bytes('# 我的设置，请不要删除\r\nworkspace = "~/工作文件夹"\r\n'.encode(encoding))
    config = Config(home, {})
    assert config().workspace == "~/工作文件夹"
    assert config.update({"mode": "cautious"}).workspace == "~/工作文件夹"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("mode = cautious", "line 1"),
        ('mode = "wild"', "mode: should be 'cautious', 'balanced' or 'hands-off'"),
        ('timezone = "Mars/Base"', "timezone: should be a time zone"),
        ('model = "gpt"', "provider:model"),
        ("limits = 3", "limits"),
        ("[limits]\napproval_hours = inf", "limits.approval_hours"),
        ('workspace = "${UNSET}"', "full path"),
        ('workspace = "~nobody9/x"', "full path"),
        (f"workspace = '{__file__}/x'", "should be a folder"),
        ("[limits]\nsteps = 0", "limits.steps"),
        ('[[policy.rules]]\ntool = "shell"', "decision"),
        ('[[policy.rules]]\ntool = "fetch"\ndecision = "allow"\nargument = {url = "x"}', "argument"),
    ],
)
def test_a_mistake_is_named_and_the_last_good_settings_stay(home, text, named):
    home.config.write_text(text)
    with pytest.raises(GillieError, match=named):
        Config(home, {})

    home.config.write_text('mode = "cautious"')
    running = Config(home, {})
    home.config.write_text(text)
    for config in (running, Config(home, {})):
        assert config().mode == "cautious"
        assert named in config.warnings[0]
        assert "last good settings" in config.warnings[0]
    assert home.config.read_text() == text

    home.config.write_text('mode = "hands-off"')
    assert (running().mode, running.warnings) == ("hands-off", [])


def test_a_bad_variable_is_named(home):
    with pytest.raises(GillieError, match="GILLIE_MODE: should be"):
        Config(home, {"GILLIE_MODE": "wild"})


def test_an_unknown_setting_is_a_warning(home):
    home.config.write_text('mode = "cautious"\n[limits]\nstepz = 3\n')
    config = Config(home, {})
    assert config().mode == "cautious"
    assert "limits.stepz" in config.warnings[0]


@pytest.mark.parametrize("changes", [{"mode": "wild"}, {"moed": "cautious"}, {"policy.disabled": [None]}])
def test_a_bad_change_is_not_written(home, changes):
    home.config.write_text('mode = "cautious"\n')
    with pytest.raises(GillieError):
        Config(home, {}).update(changes)
    assert home.config.read_text() == 'mode = "cautious"\n'


def test_saving_keeps_comments_and_references_and_no_key(home):
    home.config.write_text('# mine\napi_key = "${MY_KEY}"\n[limits]\nsteps = 5 # few\n')
    config = Config(home, {"MY_KEY": "sk-planted"})
    rules = [{"tool": "shell", "decision": "deny", "arguments": {"command": "*${HOME}*"}}]
    settings = config.update({"mode": "cautious", "limits.repeats": 2, "policy.rules": rules})
    assert (settings.api_key, settings.mode, settings.limits.steps) == ("sk-planted", "cautious", 5)
    assert settings.policy.rules[0].arguments == {"command": "*${HOME}*"}
    assert all(part in home.config.read_text() for part in ("# mine", "${MY_KEY}", "# few"))
    assert not any(b"sk-planted" in file.read_bytes() for file in home.root.rglob("*.toml"))
    assert config.update({"limits.steps": None}).limits.steps == 60


def test_retired_settings_are_moved_with_a_backup(home):
    old = "max_steps = 5\ncolour = true\n"
    home.config.write_text(old)
    config = Config(home, {}, retired={"max_steps": "limits.steps", "colour": None})
    assert (config().limits.steps, config.warnings) == (5, [])
    assert "max_steps" not in home.config.read_text()
    assert (home.root / "config.before-upgrade.toml").read_text() == old
