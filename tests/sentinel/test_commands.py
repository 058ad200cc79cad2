"""Commands outside the sandbox."""

import shlex
import sys

import psutil
import pytest

from tests.support.kernel import outcomes, until
from tests.support.scripted import call

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


async def run(kernel, command):
    return await kernel.answer(await kernel.ask("go", call("shell", command=command, unsandboxed=True)))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("系统找不到指定的路径。", "gbk"),
        ("系统找不到指定的路径。", "utf-8"),
        ("Не удается найти указанный файл.", "cp1251"),
    ],
)
async def test_output_is_readable_in_any_code_page_with_its_exit_code(kernel, text, encoding):
    script = f"import sys; sys.stderr.buffer.write({text.encode(encoding)!r}); sys.exit(7)"
    assert outcomes(await run(kernel, shlex.join([sys.executable, "-c", script]))) == [("shell", "failed")]
    assert text in kernel.seen("tool")[0]
    assert "7" in kernel.seen("tool")[0]


async def test_a_flood_of_output_is_capped(kernel):
    await run(kernel, "head -c 5000000 /dev/zero | tr '\\0' x")
    assert len(kernel.events("call.receipt")[0].payload.text) < 1_001_000
    assert len(kernel.seen("tool")[0]) < 25_000


async def test_stop_ends_a_command_with_all_that_it_started(kernel):
    waiting = await kernel.ask(
        "go", call("shell", command="sleep 100 & echo $! > pid.tmp; mv pid.tmp pid; wait", unsandboxed=True)
    )
    kernel.app.sentinel.approvals.settle(waiting["approvals"][0]["id"], True)
    kernel.app.runner.start("main")
    await until((kernel.workspace / "pid").exists)
    child = psutil.Process(int((kernel.workspace / "pid").read_text()))
    assert outcomes(await kernel.ask("/stop")) == [("shell", "unknown")]
    await until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
