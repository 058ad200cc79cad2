"""Gillie installs outside its checkout, app included, on a machine that has no Node."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.product import Gillie
from tests.support.scripted import call

ROOT = Path(__file__).parent.parent.parent

pytestmark = [
    pytest.mark.alone,
    pytest.mark.timeout(900),
    pytest.mark.skipif(not shutil.which("git"), reason="needs git"),
    pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell"),
]


@pytest.fixture
def clone(tmp_path):
    """A repository of the files as they are now, without anything that was built."""
    listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=ROOT, text=True)
    for name in (name for name in listed.split("\0") if (ROOT / name).is_file()):
        (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "clone" / name)
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm all"):
        subprocess.run(["git", *command.split()], cwd=tmp_path / "clone", check=True)
    return tmp_path / "clone"


@pytest.fixture
def bare(tmp_path):
    """An environment whose PATH has Python, git and the shell's basics, but no Node and no uv."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "python3").symlink_to(Path(sys.executable).resolve())
    for name in ("git", "sh", "basename", "dirname", "grep", "sed", "uname"):
        (folder / name).symlink_to(shutil.which(name))
    return {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"} | {
        "PATH": str(folder)
    }


def assert_whole(gillie, model):
    model.say(call("write_file", path="a", content="1"))
    assert gillie.json("ask", "hi", timeout=600)["receipts"][0]["outcome"] == "verified"
    daemon = gillie.serve()
    script = re.search(r'src="\.?(/assets/[^"]+\.js)"', daemon.http.get("/").text)[1]
    assert daemon.http.get(script).status_code == 200


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_from(source, clone, bare, tmp_path, model):
    def uv(*arguments):
        subprocess.run(
            [find_uv_bin(), "--quiet", "--system-certs", *arguments], env=bare, cwd=tmp_path, check=True
        )

    target = f"git+{clone.as_uri()}"
    if source == "wheel":
        uv("build", clone, "--out-dir", "dist")
        [target] = (tmp_path / "dist").glob("*.whl")
    uv("venv", "--python", sys.executable, "installed")
    uv("pip", "install", "--python", "installed", "--constraints", clone / "requirements.lock", target)
    shutil.rmtree(clone)
    with contextlib.closing(
        Gillie(tmp_path, model.url, program=[tmp_path / "installed/bin/gillie"])
    ) as gillie:
        assert_whole(gillie, model)
        assert "extra “local”" in gillie.json("model", "pull", status=1)["error"]
        # The command that it names still works, now that the clone and the wheel are gone.
        shutil.rmtree(tmp_path / "dist", ignore_errors=True)
        program, *arguments = shlex.split(gillie.run("mcp", "serve", "--settings").stderr.split("`")[1])
        assert Path(program).name == "uv"
        uv(*arguments, "--constraints", ROOT / "requirements.lock")
        assert gillie.run("mcp", "serve", "--settings").returncode == 0


def test_the_run_script_needs_only_python(clone, bare, tmp_path, model):
    with contextlib.closing(Gillie(tmp_path, model.url, program=[clone / "scripts" / "run"])) as gillie:
        gillie.env["PATH"] = bare["PATH"]
        assert_whole(gillie, model)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""
