"""`health_trends`, the one way from health data into a conversation."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.handles import Context
from gillie.core.labels import UNTRUSTED
from gillie.core.tools import Result, Tool, tool

if TYPE_CHECKING:
    from gillie.sources.service import Sources

MOST_TRENDS, MOST_NAMES = 6, 60

_CUES = (
    r"\bmy (?:\w+ )?(?:health|steps|sleep|weight|pulse|fitness|labs?|scales?|bmi)\b"
    r"|\b(?:heart rate|cholesterol|glucose|blood (?:pressure|sugar|tests?)|hba1c|lab results|step count"
    r"|been sleeping|health data|weigh-ins?|the scales)\b|\bI\b.{0,30}\b(?:weigh\w*|kilos|gaining|heavier"
    r"|lighter|slimmer|slept|sleeping)\b|\b(?:weight|sleep|steps)\b.{0,20}\b(?:trend\w*|lately|recently"
    r"|chang\w+|up or down|going)\b|健康|步数|睡眠|体重|心率|血压|血糖|体检|胆固醇"
)


def tools(sources: Callable[[], "Sources"]) -> list[Tool]:
    def describe(context: Context, **arguments: str) -> Action:
        effects = (Effect(kind=Kind.READ, target="health:/"),)
        return Action(summary="Look at trends in your health data", risk=Risk.READ, effects=effects)

    @tool(describe, group="health", cues=_CUES)
    async def health_trends(
        context: Context, about: str = "", over: Literal["week", "month", "quarter", "year"] = "month"
    ) -> Result:
        """Show trends in the owner's health data. about: a measure, such as sleep. Pass them on as questions
        to consider, and never diagnose. Single readings are not available."""
        from gillie.sources.health import labelling, reading, trends

        chosen = await sources().freshen("health")
        everything = reading.series(sources(), chosen)
        matching = reading.about(everything, about)
        found = trends.notable_first([trends.of(each, over) for each in matching])[:MOST_TRENDS]
        lines = [line for each in found for line in trends.lines(each)]
        if not found:
            lines.append("No readings of that have been read from any file, so its trend is unknown.")
        shown = {each.measure for each in found}
        others = [each.measure for each in everything if each.measure not in shown]
        if others and len(found) in (0, MOST_TRENDS):
            lines.append(f"Other measures: {', '.join(others[:MOST_NAMES])}.")
        lines.append(trends.NO_DIAGNOSIS)
        charts = (
            trends.chart(each, over) for top in found for each in matching if each.measure == top.measure
        )
        labels = labelling.HEALTH | UNTRUSTED  # labs and apps name the measures, the devices and the files
        return sources().answer(chosen, "\n".join(lines), labels, next(filter(None, charts), None))

    return [health_trends]
