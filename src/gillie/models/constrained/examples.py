"""Worked examples, which teach a small model more than instructions do.

Every token here is read before the first answer, at some tens a second, so each example has to earn
its place. One is shown only where all of its tools are on offer.
"""

from dataclasses import dataclass

from gillie.core.records import Json


@dataclass(frozen=True, slots=True)
class Example:
    request: str
    steps: tuple[tuple[str, Json, str], ...]  # a tool, its arguments and its result
    reply: str


EXAMPLES = (
    Example("Which planet is the largest?", (), "Jupiter is the largest planet."),
    Example(
        "Look up the berth in ferry.pdf and put it in berth.txt.",
        (
            ("read_file", {"path": "ferry.pdf"}, "Sailing 07:40 from Oban. Berth 12C."),
            ("write_file", {"path": "berth.txt", "content": "12C"}, "Wrote berth.txt."),
        ),
        "I put the berth, 12C, in berth.txt.",
    ),
    Example(
        "How heavy is the anvil, going by forge.md?",
        (("read_file", {"path": "forge.md"}, "Tongs: 2 kg\nAnvil: 68 kg"),),
        "The anvil weighs 68 kg.",
    ),
)
