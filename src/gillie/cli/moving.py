"""Commands for moving in and out."""

from pathlib import Path
from typing import Literal

from gillie.cli.terminal import JsonFlag, opened, print_json
from gillie.memory.importers import bundle, transcript
from gillie.memory.importers.intake import Intake
from gillie.memory.importers.report import Report


async def bring_in(
    kind: Literal["transcript"], path: Path, /, *, preview: bool = False, json: JsonFlag = False
) -> None:
    """Bring in memory and conversations from elsewhere."""
    report = Report(kind, preview)
    async with opened() as app:
        with bundle.opened(path) as files:
            Intake(app.memory, report, lambda: None).take(transcript.read(files, app.zone()))
    if json:
        print_json(report.as_json())
    else:
        print(f"{report.messages:,} new messages, {report.reasons.total():,} passed over.")
