"""The manual keeps up with the code."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from gillie.cli import COMMANDS
from gillie.core.events import PAYLOADS
from gillie.home.config import Config
from gillie.home.folder import Home
from gillie.server.site import ROUTES
from scripts import reference

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_reference_is_what_the_code_says(name):
    stale = f"docs/reference/{name} is out of date: run `.venv/bin/python scripts/reference.py`."
    assert page(f"reference/{name}").splitlines() == reference.written(name).splitlines(), stale


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    names = [path.relative_to(ROOT).as_posix() for path in PAGES if path.name != "README.md"]
    assert not [name for name in names if f"]({name}" not in readme]


def test_the_tests_load_without_the_modules_that_windows_lacks():
    # Not fcntl, which the locks choose by the platform's name.
    hide = "import sys; sys.modules.update(dict.fromkeys('grp pwd pty resource termios tty'.split()))"
    load = "import pytest; sys.exit(pytest.main('--co -p no:cacheprovider tests/core'.split()))"
    done = subprocess.run([sys.executable, "-c", f"{hide}; {load}"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_command_event_and_route_is_there():
    assert not [name for name, _, _ in COMMANDS if f"`{name}`" not in page("commands.md")]
    assert not [kind for kind, _ in PAYLOADS if f"`{kind}`" not in page("architecture.md")]
    paths = [re.sub(r"\{(\w+)(:path)?\}", lambda found: found[1].upper(), route.path) for route in ROUTES]
    described = page("api.md") + page("moving.md") + page("backups.md")
    assert not [path for path in paths if path not in described]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix())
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
