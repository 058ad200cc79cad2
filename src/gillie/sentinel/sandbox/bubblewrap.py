"""The sandbox on Linux: new namespaces of every kind, a system that is read-only, and seccomp."""

import array
import asyncio
import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import AsyncIterator, Iterator, Sequence
from functools import partial
from pathlib import Path

from gillie.core.errors import ToolError
from gillie.sentinel import proxy
from gillie.sentinel.sandbox import seccomp, view
from gillie.sentinel.sandbox.launch import Launch, Running, Usage
from gillie.sentinel.sandbox.process import Process, started

PORT = 3128
CERTIFICATE = "/run/gillie/ca.pem"
HOME = "/run/gillie/home"  # where a lasting one appears
START_SECONDS = 20

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# Not all of /etc, which holds passwords and keys.
_ETC = (
    *("alternatives", "fonts", "localtime", "mime.types", "os-release", "passwd", "group"),
    *("ld.so.cache", "ld.so.conf", "ld.so.conf.d"),
)
_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem")

# Runs first inside. It hands out a listening socket in the sandbox's own network and the sandbox's own
# /proc, so that no helper has to stay in there, then sets the limits and becomes the shell.
_LAUNCHER = f"""
import _signal, _socket as s, posix, resource, sys
channel, memory, threads = map(int, sys.argv[1:4])
listener = s.socket()
listener.bind(("127.0.0.1", {PORT}))
listener.listen(128)
handed = b"".join(n.to_bytes(4, sys.byteorder) for n in (listener.fileno(), posix.open("/proc", 0)))
out = s.socket(fileno=channel)
out.sendmsg([b"!"], [(s.SOL_SOCKET, s.SCM_RIGHTS, handed)])
out.close()
for kind, most in (resource.RLIMIT_DATA, memory), (resource.RLIMIT_NPROC, threads), (resource.RLIMIT_CORE, 0):
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (most if hard < 0 else min(most, hard),) * 2)
for number in _signal.SIGPIPE, _signal.SIGXFSZ:
    _signal.signal(number, _signal.SIG_DFL)
posix.execv(sys.argv[4], sys.argv[4:])
"""


def fault(overlay_folder: Path | None = None) -> str:
    """Why no sandbox starts here, or nothing. With a folder, whether that can hold an overlay too."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed: install your system's package of that name"
    if os.uname().machine not in seccomp.MACHINES:
        return f"there is no system call filter for {os.uname().machine}: run Gillie on x86-64 or AArch64"
    with contextlib.ExitStack() as stack:
        options = _base(rules := stack.enter_context(_filter()))
        if overlay_folder:
            trial = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=overlay_folder)))
            lower, upper, work = (tempfile.mkdtemp(dir=trial) for _ in range(3))
            options += ["--overlay-src", lower, "--overlay", upper, work, "/tried"]
        command = [*options, str(view.python()), "-ISc", "import _socket, resource"]
        tried = subprocess.run(command, pass_fds=[rules], env={}, capture_output=True, check=False)
    if not tried.returncode:
        return ""
    said = " ".join(tried.stderr.decode(errors="replace").split())[:200]
    return f"bubblewrap cannot start ({said}): let it use user namespaces, as docs/sandbox.md describes"


@contextlib.asynccontextmanager
async def start(launch: Launch) -> AsyncIterator[Running]:
    limits, workspace = launch.limits, launch.view.workspace
    environment = {
        **launch.secrets,
        **view.environment(workspace, "/tmp", launch.zone),
        **proxy.environment(PORT, CERTIFICATE),
        **({"HOME": HOME} if launch.home else {}),
    }
    async with contextlib.AsyncExitStack() as stack:
        ours, theirs = map(stack.enter_context, socket.socketpair())
        with _filter() as rules:
            numbers = (theirs.fileno(), limits.memory_mb * 2**20, 8 * limits.processes)
            inside = [view.python(), "-ISc", _LAUNCHER, *numbers, _shell(), "-c", launch.command]
            command = [
                *_base(rules, limits.memory_mb * 2**19),
                *_mounts(launch),
                "--chdir",
                workspace,
                *inside,
            ]
            passed = [rules, theirs.fileno()]
            process = await stack.enter_async_context(
                started(list(map(str, command)), Path("/"), environment, passed, launch.channel)
            )
        theirs.close()
        listening, processes = await _handed_out(ours, process)
        stack.callback(os.close, processes)
        listener = stack.enter_context(socket.socket(fileno=listening))
        listener.setblocking(False)
        yield Running(process, listener, partial(_usage, processes))


def _shell() -> str:
    return shutil.which("bash", path="/bin:/usr/bin") or "/bin/sh"


@contextlib.contextmanager
def _filter() -> Iterator[int]:
    read, write = os.pipe()
    os.write(write, seccomp.program(seccomp.MACHINES[os.uname().machine]))
    os.close(write)
    try:
        yield read
    finally:
        os.close(read)


def _base(rules: int, scratch_bytes: int = 2**20) -> list[str]:
    options = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user", "--die-with-parent"]
    options += ["--new-session", "--cap-drop", "ALL", "--seccomp", str(rules), "--hostname", "sandbox"]
    options += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/dev/shm", "/tmp"):
        options += ["--size", str(scratch_bytes), "--tmpfs", scratch]
    return options + system()


def system() -> list[str]:
    """The options that show the system's programs and Python, read-only."""
    options = []
    for path in map(Path, SYSTEM):
        options += ["--symlink", str(path.readlink()), str(path)] if path.is_symlink() else read_only([path])
    return options + read_only([*(Path("/etc", name) for name in _ETC), *view.toolchain()])


def read_only(paths: Sequence[Path]) -> list[str]:
    return [part for path in paths for part in ("--ro-bind-try", str(path), str(path))]


def _mounts(launch: Launch) -> Iterator[str | Path]:
    seen, layers = launch.view, {lower: (upper, work) for lower, upper, work in launch.overlays}
    for place in (CERTIFICATE, *_BUNDLES):
        yield from ("--ro-bind", launch.certificate, place)
    yield from ("--ro-bind", Path(__file__).with_name("hosts"), "/etc/hosts")
    yield from read_only(seen.readable)
    for path in seen.writable:
        yield from (
            ("--overlay-src", path, "--overlay", *layers[path], path) if layers else ("--bind", path, path)
        )
    for path in seen.hidden:
        yield from (
            ("--tmpfs", path, "--remount-ro", path) if path.is_dir() else ("--ro-bind", os.devnull, path)
        )
    if launch.home:
        yield from ("--bind", launch.home, HOME)
    # Or a write to any other path would seem to work, and be lost.
    yield from ("--remount-ro", "/", "--remount-ro", "/dev")


async def _handed_out(channel: socket.socket, process: Process) -> Sequence[int]:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(channel, ready.set)
    try:
        async with asyncio.timeout(START_SECONDS):  # on Python 3.11, wait_for can swallow a stop
            await ready.wait()
    finally:
        loop.remove_reader(channel)
    _, extras, _, _ = channel.recvmsg(1, socket.CMSG_SPACE(8), socket.MSG_CMSG_CLOEXEC)
    if not extras:
        await process.closed.wait()
        raise ToolError(f"The sandbox did not start: {process.output.decode(errors='replace').strip()}")
    return array.array("i", extras[0][2])


def _usage(processes: int) -> Usage:
    """All processes together, which limits on each one cannot see. Shared pages are left out."""
    numbers, pages = [name for name in os.listdir(processes) if name.isdigit()], 0
    for number in numbers:
        with contextlib.suppress(OSError, ValueError):
            with open(f"{number}/statm", "rb", opener=partial(os.open, dir_fd=processes)) as file:
                _, resident, shared, *_ = map(int, file.read().split())
            pages += resident - shared
    return Usage(len(numbers), pages * os.sysconf("SC_PAGE_SIZE"))
