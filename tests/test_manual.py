"""The manual keeps up with the code."""

import re
from pathlib import Path

import pytest

from gillie.cli import COMMANDS
from gillie.core.events import PAYLOADS
from gillie.home.config import NAMES, Config
from gillie.home.folder import Home
from gillie.server.site import ROUTES

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_every_command_setting_event_and_route_is_there():
    assert not [name for name, _, _ in COMMANDS if not re.search(rf"`{name}\b", page("commands.md"))]
    assert not [name for name in NAMES if f"`{name}`" not in page("settings.md")]
    assert not [kind for kind, _ in PAYLOADS if f"`{kind}`" not in page("architecture.md")]
    paths = [re.sub(r"\{(\w+)(:path)?\}", lambda found: found[1].upper(), route.path) for route in ROUTES]
    described = page("api.md") + page("moving.md") + page("backups.md")
    assert not [path for path in paths if path not in described]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere_and_settings_examples_load(path, tmp_path):
    text = path.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    home = Home.open({"GILLIE_HOME": str(tmp_path)})
    for example in re.findall(r"(?s)```toml\n(.*?)```", text):
        home.config.write_text(example, encoding="utf-8")
        assert Config(home, {}).warnings == []
