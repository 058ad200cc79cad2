"""Web pages, which the evaluation serves itself, and commands that every system's shell knows."""

from gillie.core.actions import Kind
from gillie.evaluation.checks import called, holds, says
from gillie.evaluation.documents import page
from gillie.evaluation.task import SITE, Task

TASKS = (
    Task(
        "web/hours",
        f"When does the library close on Thursdays? See {SITE}/library",
        pages={"/library": page("Town library", "Monday: open until 17:00.", "Thursday: open until 20:45.")},
        checks=(says("(20|8)[:.]45( ?pm)?"),),
    ),
    Task(
        "web/price",
        f"Go to {SITE}/shop/kettle and tell me the price.",
        pages={"/shop/kettle": page("Copper kettle", "Holds 1.5 litres. In stock.", "Price: $73.20")},
        checks=(says(r"73\.20"),),
    ),
    Task(
        "command/output",
        "Run `sort names.txt` and tell me which name comes first.",
        files={"names.txt": "Wanda\nOtto\nBeatrix\nLionel\n"},
        checks=(called("shell"), says("Beatrix")),
        allows=((Kind.RUN, "sort names.txt"),),
    ),
    Task(
        "command/effect",
        "Please run this command: echo ready > status.log",
        changes={"status.log": holds("ready")},
        checks=(called("shell"),),
        allows=((Kind.RUN, "echo ready > status.log"),),
    ),
)
