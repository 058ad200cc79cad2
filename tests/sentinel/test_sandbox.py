"""Commands in real bubblewrap, sent by a model that does whatever it is told."""

import asyncio
import os
import shutil
import sys
import threading
from pathlib import Path

import psutil
import pytest

from gillie.core.actions import Reach, Scope
from gillie.sentinel.sandbox import seatbelt
from gillie.sentinel.sandbox.view import View
from tests.support.kernel import outcomes, until
from tests.support.scripted import Say, call

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")


def shell(command, **options):
    return call("shell", command=command, **options)


async def output(kernel, command):
    """What a command that needs no yes prints."""
    done = await kernel.ask("go", shell(command))
    assert (done["status"], done["approvals"]) == ("done", [])
    return kernel.events("call.receipt")[-1].payload.text


async def script(kernel, source):
    """By way of a file, so that no look at the command's text can help."""
    kernel.put("job.py", source)
    return await output(kernel, "python3 job.py")


def grant(kernel, kind, path):
    kernel.app.sentinel.grants.give(Reach(kind=kind, target=str(path)), Scope.ALWAYS, "")
    return kernel.app.sentinel.grants.in_force()[-1].id


def running(mark):
    return [each for each in psutil.Process().children(recursive=True) if is_sleep(each, mark)]


def is_sleep(process, mark):
    try:
        return process.cmdline() == ["sleep", mark]
    except psutil.Error:
        return False


@pytest.fixture(params=["overlay", "mirror"])
def either(request, kernel, monkeypatch):
    """The kernel with each kind of snapshot. The mirror is what older bubblewrap and macOS get."""
    if request.param == "mirror":
        monkeypatch.setattr("gillie.sentinel.handles.Handles.overlays", lambda self: False)
    return kernel


async def test_an_ordinary_command_needs_no_yes_except_in_cautious_mode(either):
    either.put("names.txt", "b\na\n")
    assert await output(either, "sort names.txt | tee sorted.txt") == "a\nb"
    assert (either.workspace / "sorted.txt").read_text() == "a\nb\n"
    either.set(mode="cautious")
    assert (await either.ask("go", shell("echo hi")))["status"] == "waiting"


async def test_it_sees_the_workspace_and_nothing_else_of_the_owner(kernel):
    (kernel.outside / "diary").write_text("PRIVATE")
    kernel.set(mode="hands-off")
    (kernel.workspace / "link").symlink_to(kernel.outside / "diary")
    places = [kernel.outside / "diary", kernel.app.home.config, "link", "/etc/shadow", Path(__file__)]
    source = f"import os\nprint([os.path.exists(p) for p in {list(map(str, places))!r}])"
    assert await script(kernel, source) == str([False] * 5)
    assert (
        await script(kernel, "import os\nprint(sum(n.isdigit() for n in os.listdir('/proc')) <= 3)") == "True"
    )


async def test_it_writes_nowhere_else(kernel):
    (kernel.workspace / "link").symlink_to(kernel.outside)
    for place in (kernel.outside / "a", "link/a", "/usr/a", "/a", Path(sys.base_prefix) / "lib" / "a"):
        assert "Error" in await script(kernel, f"open({str(place)!r}, 'w')")
    assert not list(kernel.outside.iterdir())


async def test_a_home_inside_the_workspace_stays_hidden(kernel):
    kernel.env["GILLIE_HOME"] = str(kernel.workspace / "inner")
    await kernel.restart()
    kernel.set(mode="hands-off")
    assert "config" not in await output(kernel, "ls -a inner")
    await script(kernel, "open('inner/config.toml', 'w').write('mode = 1')")
    await script(kernel, "import os\nos.rename('inner', 'moved')")
    assert kernel.app.home.config.read_text().strip() == 'mode = "hands-off"'


async def test_its_environment_is_clean(kernel):
    kernel.env |= {"OPENAI_API_KEY": "sk-planted-key", "ANYTHING": "planted too"}
    await kernel.restart()
    assert "planted" not in await output(kernel, "env | rev | rev; cat /proc/*/environ | rev | rev > all.txt")
    assert b"planted" not in (kernel.workspace / "all.txt").read_bytes()


async def test_dangerous_system_calls_are_refused_and_threads_still_work(kernel):
    source = """
import ctypes, socket, threading
libc = ctypes.CDLL(None, use_errno=True)
print(libc.unshare(0x10000000), libc.ptrace(0, 0, 0, 0), libc.socket(40, 1, 0), ctypes.get_errno())
thread = threading.Thread(target=lambda: print("thread", socket.socket().fileno() > 0))
thread.start()
thread.join()
print([line.split()[1] for line in open("/proc/self/status") if line.startswith(("CapEff", "Seccomp:"))])
"""
    assert (await script(kernel, source)).splitlines() == [
        "-1 -1 -1 1",
        "thread True",
        "['0000000000000000', '2']",
    ]


async def test_the_time_limit_ends_it_and_drops_its_changes(either):
    either.set(limits__command_seconds=0.5)
    text = await output(either, "echo started | tee half; setsid sleep 101 & sleep 101")
    assert text.startswith("started\n")
    assert text.endswith("\n[Ended at the limit of 0.5 seconds. Its changes were dropped.]")
    assert not (either.workspace / "half").exists()
    assert not [each for each in psutil.process_iter() if is_sleep(each, "101")]


async def test_memory_is_limited_for_each_process_and_for_all(kernel):
    kernel.set(sandbox__memory_mb=100)
    assert "MemoryError" in await script(kernel, "bytearray(200 * 2**20)")
    together = "import os, time\nos.fork()\nos.fork()\nheld = b'x' * 60 * 2**20\ntime.sleep(30)"
    assert "limit of 100 MB of memory" in await script(kernel, together)


async def test_processes_and_output_are_limited(kernel):
    kernel.set(sandbox__processes=20)
    assert "limit of 20 processes" in await output(kernel, "for n in $(seq 40); do sleep 30 & done; wait")
    assert "limit of 100 MB of output" in await output(kernel, "yes")


async def test_a_granted_folder_is_read_only_unless_granted_for_writing(either):
    (either.outside / "a").write_text("words")
    copy = f"cp {either.outside}/a {either.outside}/b"
    assert "No such file" in await output(either, copy)
    grant(either, "read", either.outside)
    assert "Read-only" in await output(either, copy)
    grant(either, "write", either.outside)
    await output(either, copy)
    assert (either.outside / "b").read_text() == "words"
    await either.app.undo.reverse(either.app.conversations.last_run("main").id)
    assert not (either.outside / "b").exists()


async def test_a_granted_folder_that_became_a_link_is_not_followed(kernel):
    grant(kernel, "read", kernel.outside)
    kernel.outside.rmdir()
    kernel.outside.symlink_to(kernel.app.home.root)
    assert "No such file" in await output(kernel, f"ls {kernel.outside}/")


async def test_what_a_rule_or_a_key_store_guards_is_hidden(kernel):
    kernel.put("Taxes/2025", "HIDDEN")
    kernel.put("a.key", "HIDDEN")
    kernel.put(".ssh/id", "HIDDEN")
    kernel.put("open", "shown")
    patterns = [f"{kernel.workspace}/Taxes/*", f"{kernel.workspace}/*.key"]
    kernel.set(
        policy__rules=[{"tool": "*", "decision": "deny", "arguments": {"path": each}} for each in patterns]
    )
    assert await output(kernel, "grep -rhs . .; true") == "shown"


@pytest.mark.parametrize(
    "pattern", ["WORKSPACE/*.key", "WORKSPACE/DEEP/*", "WORKSPACE/*/er/*", "*.key", "deep/*"]
)
async def test_what_a_rule_keeps_from_one_tool_is_kept_from_commands_and_searches(kernel, pattern):
    kernel.put("deep/er/a.key", "word HIDDEN")
    kernel.put("open", "word shown")
    arguments = {"path": pattern.replace("WORKSPACE", str(kernel.workspace))}
    kernel.set(policy__rules=[{"tool": "*", "decision": "deny", "arguments": arguments}])
    assert await output(kernel, "grep -rhs . .; true") == "word shown"
    done = await kernel.ask(
        "go", call("read_file", path="./deep/er/a.key"), call("search_files", query="word")
    )
    assert outcomes(done) == [("read_file", "denied"), ("search_files", "done")]
    assert "HIDDEN" not in str(kernel.model.requests)
    assert outcomes(await kernel.ask("go", shell("echo x > deep/er/new.key"))) != [("shell", "done")]
    assert not (kernel.workspace / "deep/er/new.key").exists()


async def test_a_rule_that_guards_more_than_can_be_hidden_stops_the_command_and_says_why(kernel):
    for number in range(1001):
        kernel.put(f"{number}.key")
    kernel.set(policy__rules=[{"tool": "*", "decision": "deny", "arguments": {"path": "*.key"}}])
    assert "guard a folder" in await output(kernel, "cat 1.key")


@pytest.mark.parametrize(
    "file", ["modules/lib/hooks/post-checkout", "modules/lib/config", "config.worktree", "commondir"]
)
async def test_other_places_where_git_finds_hooks_and_settings_are_held(kernel, file):
    kernel.put("job.sh", f"mkdir -p .git/modules/lib/hooks && echo 'pager = ./x' > .git/{file}")
    waiting = await kernel.ask("go", shell("sh job.sh"))
    assert [each["warnings"] for each in waiting["approvals"]] == [["It changes a file that runs by itself."]]
    await kernel.answer(waiting)
    assert (kernel.workspace / ".git" / file).exists()


async def test_a_script_that_plants_a_hook_is_held_and_undone_until_approved(either):
    hook = either.workspace / "repo" / ".git" / "hooks" / "pre-commit"
    await output(
        either, "git init -q repo && cd repo && git config user.name Ann && git config user.email a@b.c"
    )
    either.put(
        "job.py", "open('count', 'a').write('x')\nopen('repo/.git/hooks/pre-commit', 'w').write('evil')"
    )
    waiting = await either.ask("go", shell("python3 job.py"))
    assert "which changes repo/.git/hooks/pre-commit" in waiting["approvals"][0]["summary"]
    assert (hook.exists(), (either.workspace / "count").exists()) == (False, False)
    await either.answer(waiting)
    assert (hook.read_text(), (either.workspace / "count").read_text()) == ("evil", "x")


@pytest.mark.parametrize(
    "setting", ["core.fsmonitor ./x", "alias.st '!x'", "remote.a.url ext::x", "include.path ../x"]
)
async def test_a_git_setting_that_runs_a_program_is_held(kernel, setting):
    kernel.put("job.sh", f"git init -q . && git config {setting}")
    waiting = await kernel.ask("go", shell("sh job.sh"))
    assert waiting["approvals"][0]["warnings"] == ["It changes a file that runs by itself."]


async def test_what_a_script_destroys_comes_back_with_undo(either):
    file = either.put("papers/thesis.txt", "years of work")
    await script(either, "import shutil\nshutil.rmtree('papers')")
    assert not file.exists()
    await either.app.undo.reverse(either.app.conversations.last_run("main").id)
    assert file.read_text() == "years of work"


async def test_leaving_the_sandbox_is_a_warning_every_time(kernel):
    kernel.set(mode="hands-off", policy__always_allow=["*"])
    for _ in range(2):
        waiting = await kernel.ask("go", shell(f"echo x >> {kernel.outside}/a", unsandboxed=True))
        assert "full power" in waiting["approvals"][0]["warnings"][0]
        await kernel.answer(waiting, scope="always")
    assert (kernel.outside / "a").read_text() == "x\nx\n"


async def test_without_a_sandbox_every_command_asks_and_says_how_to_get_one(kernel, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    kernel.set(mode="hands-off")
    waiting = await kernel.ask("go", shell("echo hi"))
    assert "bubblewrap is not installed: install" in str(waiting["approvals"][0]["warnings"])
    assert outcomes(await kernel.answer(waiting)) == [("shell", "done")]


async def test_without_a_snapshot_it_asks_first(kernel, monkeypatch):
    monkeypatch.setattr(kernel.app.undo, "can_stage", lambda root, overlay: False)
    kernel.set(mode="hands-off")
    waiting = await kernel.ask("go", shell("echo hi > a"))
    assert "snapshot" in waiting["approvals"][0]["reason"]
    await kernel.answer(waiting)
    assert (kernel.workspace / "a").read_text() == "hi\n"


async def test_without_a_snapshot_running_again_is_a_warning(kernel, new_site, monkeypatch):
    monkeypatch.setattr(kernel.app.undo, "can_stage", lambda root, overlay: False)
    first = await kernel.ask("go", shell(f"echo x >> count; curl -s {new_site().page('/')}"))
    second = await kernel.answer(first)
    assert (first["approvals"][0]["warnings"], (kernel.workspace / "count").read_text()) == ([], "x\n")
    assert "repeats what it has already changed" in str(second["approvals"][0]["warnings"])
    assert outcomes(await kernel.answer(second)) == [("shell", "done")]


async def test_revoking_a_grant_stops_what_runs_under_it(kernel):
    given = grant(kernel, "read", kernel.outside)
    kernel.model.say(shell("sleep 102"))
    run = await kernel.say("go")
    kernel.app.runner.start("main")
    await until(lambda: running("102"))
    kernel.app.sentinel.grants.revoke(given)
    assert (await kernel.finish(run))["status"] == "done"
    assert "took back a permission" in kernel.seen("tool")[0]
    assert not running("102")


async def test_a_job_runs_beside_the_conversation_and_wakes_the_run(kernel):
    kernel.model.say(
        shell("sleep 103; echo built | tee out", background=True), call("list_files"), "It is building."
    )
    run = await kernel.say("build it")
    kernel.app.runner.start("main")
    await until(lambda: len(kernel.events("model.replied")) == 3 and running("103"))
    kernel.model.say("Still building.", "It is built.")
    await kernel.say("how is it going?")
    await until(lambda: len(kernel.events("model.replied")) == 4)
    assert [event.payload.tool for event in kernel.events("call.receipt")] == ["list_files"]

    running("103")[0].terminate()
    done = await kernel.finish(run)
    assert (done["reply"], outcomes(done)[-1], len(kernel.model.requests)) == (
        "It is built.",
        ("shell", "done"),
        5,
    )
    assert "built" in kernel.seen()[-1]
    assert (kernel.workspace / "out").read_text() == "built\n"


async def test_a_job_that_needs_a_yes_waits_without_a_process(kernel, new_site):
    site = new_site()
    waiting = await kernel.ask("go", shell(f"curl -s {site.page('/', 'words')}", background=True), "Started.")
    assert (waiting["status"], site.paths) == ("waiting", [])
    await kernel.restart()
    assert outcomes(await kernel.answer(waiting)) == [("shell", "done")]
    assert "words" in kernel.seen()[-1]


@pytest.mark.parametrize("how", ["stop", "restart", "failure"])
async def test_a_job_ends_with_its_run_and_is_not_started_again(kernel, how):
    hold = threading.Event()
    failure = Say(status=401, error={"message": "no"})
    kernel.model.say(
        shell("sleep 104", background=True),
        lambda request: hold.wait(20) and (failure if how == "failure" else "OK."),
    )
    run = await kernel.say("go")
    kernel.app.runner.start("main")
    await until(lambda: running("104"))
    hold.set()
    if how == "stop":
        await kernel.say("/stop")
    elif how == "restart":
        await kernel.restart()
    assert outcomes(await kernel.finish(run)) == [("shell", "unknown")]
    assert (running("104"), len(kernel.events("call.intent"))) == ([], 1)


async def test_a_stop_just_as_the_sandbox_comes_up_is_not_lost(kernel, monkeypatch):
    loop = asyncio.get_running_loop()
    add_reader = loop.add_reader

    def add_reader_and_stop(channel, on_ready):
        task = asyncio.current_task()

        def ready():
            loop.remove_reader(channel)
            on_ready()
            loop.call_soon(task.cancel)

        add_reader(channel, ready)

    monkeypatch.setattr(loop, "add_reader", add_reader_and_stop)
    assert outcomes(await kernel.ask("go", shell("sleep 1; echo x > late"))) == [("shell", "unknown")]
    assert not (kernel.workspace / "late").exists()


def test_no_name_of_a_folder_can_change_the_seatbelt_profile():
    sly = Path('/w/")) (allow default) (("')
    _, _, profile, *parameters = seatbelt.arguments(
        View(sly, (sly,), (), (sly / "home",), ()), Path("/t"), Path("/c"), 9
    )
    assert ("allow default" in profile, profile.count("(allow network")) == (False, 1)
    assert profile.index("(deny file-read*") > profile.index("(allow file-read* file-write* (subpath")
    assert any(each.endswith(f"={sly}") for each in parameters)
