"""How each agent is installed, pointed at a model, asked one thing, and left running.

Each keeps its default settings, apart from the model, the workspace and its update check.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.product import scratch_environment
from tests.support.scripted import call

ROOT = Path(__file__).resolve().parents[2]
UV = (Path(sys.executable).with_name("uv"), "--quiet", "--system-certs")


def run(*command, **options):
    subprocess.run([str(part) for part in command], check=True, stdout=sys.stderr, **options)


def write(path, settings):
    """JSON is also YAML."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))


def pip_install(folder, *arguments):
    run(*UV, "venv", "--clear", "--python", sys.executable, folder)
    run(*UV, "pip", "install", "--python", folder, "--compile-bytecode", *arguments)


class Agent:
    name = package = program = ""

    def __init__(self, folder):
        self.folder = folder / self.name

    def install(self):
        if not self.command().exists():
            pip_install(self.folder, self.package)

    def command(self):
        return self.folder / "bin" / self.program

    def files(self):
        """The package with its dependencies, and without Python or Node."""
        return next(self.folder.glob("lib/python*/site-packages"))

    def read(self, path):
        return call("read_file", path=str(path))


class Gillie(Agent):
    name = program = "gillie"
    serve = ("serve", "--port", "0")

    def install(self):
        """Anew each time. It runs with every extra, and is weighed with none."""
        shutil.rmtree(self.folder, ignore_errors=True)
        run(*UV, "build", "--wheel", "--out-dir", self.folder / "dist", ROOT)
        [wheel] = self.folder.glob("dist/*.whl")
        pins = ("--constraints", ROOT / "requirements.lock")
        pip_install(self.folder / "plain", *pins, wheel)
        extras = "browser,embeddings,hosted,local,mcp,phone,postgres,screen,voice"
        pip_install(self.folder / "whole", *pins, f"{wheel}[{extras}]")

    def command(self):
        return self.folder / "whole" / "bin" / self.program

    def files(self):
        return next(self.folder.glob("plain/lib/python*/site-packages"))

    def configure(self, home, url):
        return {k: v for k, v in scratch_environment(home, url).items() if k.startswith("GILLIE_")}

    def ask(self, text):
        return "ask", text


class OpenMuse(Agent):
    name, package, program = "openmuse", "openmuse==0.6.0", "openmuse"
    serve = ("serve", "--no-qr")

    def configure(self, home, url):
        return {
            "OPENMUSE_LLM_BASE_URL": url,
            "OPENMUSE_LLM_MODEL": "scripted",
            "OPENMUSE_LLM_API_KEY": "none",
            "OPENMUSE_WORKSPACE": str(home / "workspace"),
        }

    def ask(self, text):
        return "run", text

    def read(self, path):
        return call("files", action="read", path=str(path))


class Nanobot(Agent):
    name, package, program = "nanobot-ai", "nanobot-ai==0.3.5", "nanobot"
    serve = ("gateway", "--foreground")

    def configure(self, home, url):
        defaults = {"model": "scripted", "provider": "custom", "workspace": str(home / "workspace")}
        providers = {"custom": {"apiKey": "none", "apiBase": url}}
        write(home / ".nanobot" / "config.json", {"agents": {"defaults": defaults}, "providers": providers})
        return {}

    def ask(self, text):
        return "agent", "--message", text


class Hermes(Agent):
    name, package, program = "hermes-agent", "hermes-agent==0.19.0", "hermes"
    serve = ("gateway", "run")

    def configure(self, home, url):
        model = {"provider": "custom", "default": "scripted", "base_url": url, "api_key": "none"}
        # Its command scanner is a download, which cannot be had without a network.
        write(home / ".hermes" / "config.yaml", {"model": model, "security": {"tirith_enabled": False}})
        return {}

    def ask(self, text):
        return "chat", "--quiet", "--query", text


class OpenClaw(Agent):
    name, package = "openclaw", "openclaw@2026.9.6"
    serve = ("gateway", "run")

    def install(self):
        """It needs Node 26 on the PATH."""
        if not self.command().exists():
            run("npm", "install", "--prefix", self.folder, self.package)

    def command(self):
        return self.files() / ".bin" / "openclaw"

    def files(self):
        return self.folder / "node_modules"

    def configure(self, home, url):
        models = [{"id": "scripted", "name": "scripted"}]
        provider = {"baseUrl": url, "apiKey": "none", "api": "openai-completions", "models": models}
        defaults = {"model": {"primary": "custom/scripted"}, "workspace": str(home / "workspace")}
        settings = {
            "models": {"providers": {"custom": provider}},
            "agents": {"defaults": defaults},
            "gateway": {"mode": "local", "auth": {"mode": "token", "token": "for the benchmark alone"}},
            "update": {"checkOnStart": False},
        }
        write(home / ".openclaw" / "openclaw.json", settings)
        return {}

    def ask(self, text):
        return "agent", "--local", "--agent", "main", "--message", text

    def read(self, path):
        return call("read", path=str(path))


AGENTS = (Gillie, OpenMuse, Nanobot, Hermes, OpenClaw)
