"""Sets up .venv from the lock file, then runs Gillie, its tests or its checks. It needs only Python.

python scripts/bootstrap.py run|test|check|hosted [ARGUMENTS]
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV, TOOLS, LOCK = ROOT / ".venv", ROOT / ".tools", ROOT / "requirements.lock"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
HANDS = "browser,mcp,phone,screen"  # extras

# What the tests need from the system: the names it may go by, and its Debian package.
PEERS = [
    (("chromium", "chromium-browser", "google-chrome"), "chromium"),
    (("git",), "git"),
    (("curl",), "curl"),
    (("wget",), "wget"),
    (("node",), "nodejs"),
    (("espeak-ng",), "espeak-ng"),
    (("ffmpeg",), "ffmpeg"),
]
if sys.platform == "linux":
    PEERS += [(("dovecot", "/usr/sbin/dovecot"), "dovecot-imapd")]
    PEERS += [(("initdb", "/usr/bin/pg_createcluster"), "postgresql")]
    PEERS += [(("bwrap",), "bubblewrap"), (("dbus-daemon",), "dbus"), (("systemd-analyze",), "systemd")]
    PEERS += [(("Xvfb",), "xvfb"), (("openbox",), "openbox"), (("xterm",), "xterm")]
    PEERS += [(("mousepad",), "mousepad"), (("zenity",), "zenity")]
    PEERS += [(("/usr/libexec/at-spi-bus-launcher", "/usr/lib/at-spi-bus-launcher"), "at-spi2-core")]


def say(text):
    print(text, file=sys.stderr, flush=True)


def works(*command, cwd=ROOT):
    """All output goes to standard error, so that `scripts/run … --json` prints JSON alone."""
    arguments = [str(part) for part in command]
    return subprocess.run(arguments, cwd=cwd, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode == 0


def find_uv():
    def look():
        folders = [os.environ.get("PATH", ""), str(TOOLS / "bin"), str(TOOLS / "Scripts")]
        return shutil.which("uv", path=os.pathsep.join(folders))

    pip = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv")
    if not look():
        works(sys.executable, *pip, "--target", TOOLS)
    if not look() and works(sys.executable, "-m", "venv", TOOLS):  # a Python without pip
        works(TOOLS / BIN.name / "python", *pip)
    return look() or sys.exit(
        "uv could not be installed: check the network, or install uv or pip (python3-pip), then try again."
    )


def fingerprint():
    """Changes when the dependencies or the app's sources do."""
    import build_app

    files = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    return hashlib.sha256(files + f"{ROOT} {build_app.fingerprint()}".encode()).hexdigest()


def set_up(development):
    stamps = [VENV / "installed", *([VENV / "installed-dev"] if development else [])]
    wanted = fingerprint()
    if all(stamp.is_file() and stamp.read_text() == wanted for stamp in stamps):
        return
    say("Setting up Gillie. This takes a minute, after a clone or an upgrade.")
    uv = (find_uv(), "--quiet", "--system-certs")
    python = sys.executable if sys.version_info >= (3, 11) else ">=3.11"
    if not shutil.which("python", path=BIN) and not works(*uv, "venv", "--clear", "--python", python, VENV):
        sys.exit("Gillie needs Python 3.11 or newer: install one, then try again.")
    install = [*uv, "pip", "install", "--python", VENV, "--compile-bytecode", "--reinstall-package", "gillie"]
    install += ["--constraints", LOCK.name, "--build-constraints", LOCK.name]
    if development:
        install += ["--group", "dev", "--requirements", "pyproject.toml", "--extra", "hosted"]
    choices = (f".[{HANDS},local,embeddings,voice]", f".[{HANDS},local,embeddings]", f".[{HANDS},local]")
    if not any(works(*install, "--editable", extras) for extras in choices):
        say("Trying again without the embedded model, which some systems cannot install.")
        if development or not any(works(*install, "--editable", extras) for extras in (f".[{HANDS}]", ".")):
            sys.exit("Gillie could not be installed, for the reason above: put that right, then try again.")
    works(BIN / "python", "-m", "compileall", "-q", "src")
    for stamp in stamps:
        stamp.write_text(wanted)


def may_install(packages):
    if getattr(os, "geteuid", lambda: 1)() == 0:
        return True
    question = f"This needs {', '.join(packages)}. Install with sudo apt-get? [y/N] "
    return sys.stdin.isatty() and input(question).strip().lower() in ("y", "yes")


def install_peers(only=()):
    wanted = [(names, package) for names, package in PEERS if package in only or not only]
    missing = [package for names, package in wanted if not any(map(shutil.which, names))]
    if missing and shutil.which("apt-get") and may_install(missing):
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        if works(*apt, "update") and works(*apt, "install", "-y", *missing):
            return
    if missing:
        say(f"Not installed: {', '.join(missing)}. The tests that need them will be skipped.")


def install_from_conda(program, package):
    """Into the project's own folder, for a server of which Debian 12 has no package."""
    folder = TOOLS / program
    if shutil.which(program) or shutil.which(program, path=folder / "bin"):
        return
    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    channel = ("--override-channels", "--channel", "conda-forge")
    if not (conda and works(conda, "create", "--yes", "--quiet", "--prefix", folder, *channel, package)):
        say(f"The tests that need {program} will be skipped: install it, or micromamba, which can fetch it.")


def install_synapse():
    """In a venv of its own, so that its dependencies never meet Gillie's."""
    folder, pins = TOOLS / "synapse", ROOT / "scripts" / "synapse.lock"
    stamp = folder / "installed"
    if stamp.is_file() and stamp.read_bytes() == pins.read_bytes():
        return
    uv = (find_uv(), "--quiet", "--system-certs")
    install = (*uv, "pip", "install", "--python", folder, "--compile-bytecode", "--requirements", pins)
    if works(*uv, "venv", "--clear", "--python", BIN / "python", folder) and works(*install):
        stamp.write_bytes(pins.read_bytes())
    else:
        say("The tests that need Synapse will be skipped.")


def install_home_assistant():
    """For the slow suites, in a venv of its own, since it needs a newer Python and pins all that it uses."""
    lock = ROOT / "tests" / "support" / "home" / "requirements.lock"
    venv, own = TOOLS.resolve() / "home-assistant", TOOLS.resolve() / "python3.14"
    stamp, wanted = venv / "installed", hashlib.sha256(lock.read_bytes()).hexdigest()
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    python = own / "bin" / "python"
    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if conda and not python.exists():
        channel = ("--override-channels", "--channel", "conda-forge")
        works(conda, "create", "--yes", "--quiet", "--prefix", own, *channel, "python=3.14")
    uv = (find_uv(), "--quiet", "--system-certs")
    made = works(*uv, "venv", "--clear", "--python", python if python.exists() else ">=3.14.2,<3.15", venv)
    if made and works(*uv, "pip", "install", "--python", venv, "--requirements", lock):
        stamp.write_text(wanted)
    else:
        say("The tests that need Home Assistant will be skipped: it needs Python 3.14 and a C++ compiler.")


def check():
    steps = [
        (ROOT, "ruff", "check"),
        (ROOT, "ruff", "format", "--check"),
        (ROOT, "mypy"),
        (ROOT, "lint-imports"),
        (ROOT / "web", "deno", "task", "lint"),
        (ROOT / "web", "deno", "task", "check"),
    ]
    failed = [
        " ".join(command) for cwd, *command in steps if not works(BIN / command[0], *command[1:], cwd=cwd)
    ]
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


def become(program, arguments):
    command = [str(BIN / program), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def host(arguments):
    if sys.platform != "linux":
        sys.exit("Hosting needs Linux.")
    extra = ("--constraints", LOCK.name, "--requirements", "pyproject.toml", "--extra", "hosted")
    if not works(find_uv(), "--quiet", "--system-certs", "pip", "install", "--python", VENV, *extra):
        sys.exit("The extra “hosted” could not be installed, for the reason above.")
    install_peers(only=("postgresql", "bubblewrap"))
    install_from_conda("temporal", "temporalio-cli")
    become("python", [str(ROOT / "scripts" / "host_here.py"), *arguments])


def main(job="", *arguments):
    if job not in ("run", "test", "check", "hosted"):
        sys.exit(__doc__)
    set_up(development=job in ("test", "check"))
    if job == "run":
        become("gillie", arguments)
    if job == "hosted":
        host(arguments)
    if job == "check":
        check()
    install_peers()
    install_from_conda("ntfy", "ntfy")
    install_from_conda("temporal", "temporalio-cli")
    install_synapse()
    if "--slow" in arguments:
        install_home_assistant()
    os.chdir(ROOT)
    # With no arguments, on every core. The real model needs them all for itself.
    become("pytest", arguments or ["--numprocesses=logical", "--dist=loadfile"])


if __name__ == "__main__":
    main(*sys.argv[1:])
