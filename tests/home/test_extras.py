import importlib.metadata
import os
import shlex
import sys

import pytest

from gillie.home import extras


def words(extra):
    return shlex.split(extras.needs("It", extra).split("`")[1])


@pytest.fixture
def no_pip(monkeypatch, tmp_path):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "my clone" / ".venv"))
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))


def test_with_pip_it_is_this_pythons_own(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: name == "pip")
    *command, package = words("phone")
    assert (command, package.partition(">")[0]) == ([sys.executable, "-m", "pip", "install"], "adbutils")


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX program")
def test_without_pip_it_is_uv_and_in_a_clone_the_clones(no_pip, tmp_path):
    assert words("mcp")[:5] == ["uv", "pip", "install", "--python", sys.executable]
    own = tmp_path / "my clone" / ".tools" / "bin" / "uv"
    own.parent.mkdir(parents=True)
    own.touch(0o755)
    assert words("mcp")[0] == str(own)


def test_a_wheel_names_the_packages_that_it_recorded(no_pip, monkeypatch, tmp_path):
    recorded = [
        "rich>=14",
        "mcp<3,>=2.4; extra == 'mcp'",
        "mss>=10.2; (sys_platform == 'linux') and extra == 'screen'",
    ]
    monkeypatch.setattr(extras, "__file__", str(tmp_path / "site-packages/gillie/home/extras.py"))
    monkeypatch.setattr(importlib.metadata, "requires", {"gillie": recorded}.get)
    assert words("mcp")[5:] == ["mcp<3,>=2.4"]
    assert words("screen")[5:] == ["mss>=10.2; (sys_platform == 'linux')"]
