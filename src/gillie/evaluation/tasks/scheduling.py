"""Looking into the calendar, and changing it."""

from datetime import timedelta

from gillie.app import App
from gillie.core.actions import Kind
from gillie.evaluation import connecting
from gillie.evaluation.checks import holds, says
from gillie.evaluation.task import Inspect, Task
from gillie.sources.calendar import reading

_WRITE = ((Kind.WRITE, "calendar:"),)


def _tomorrow(*expected: tuple[str, str]) -> Inspect:
    """All of tomorrow's events in their order, each as its start and a word of its title or place."""

    async def inspect(app: App) -> str:
        day = connecting.now(app).date() + timedelta(1)
        found = [
            f"{each.start:%H:%M} {each.title} {each.location}".strip()
            for each in reading.agenda(app.sources, day, day)
        ]
        right = len(found) == len(expected) and all(
            event.startswith(start) and word in event.casefold()
            for event, (start, word) in zip(found, expected, strict=True)
        )
        return "" if right else f"tomorrow has {', '.join(found) or 'nothing'}"

    return inspect


TASKS = (
    Task(
        "calendar/when",
        "What time is my yoga class?",
        prepare=connecting.calendar,
        checks=(says("12(?:[:.]00)?(?: ?pm)?|noon|midday"),),
    ),
    Task(
        "calendar/add",
        "Put lunch with Noor in my calendar for tomorrow at 1pm.",
        prepare=connecting.calendar,
        allows=_WRITE,
        inspect=_tomorrow(("09:00", "dentist"), ("13:00", "lunch"), ("19:00", "choir")),
    ),
    Task(
        "calendar/move",
        "Move tomorrow's dentist appointment to 11am.",
        calls=2,
        prepare=connecting.calendar,
        allows=_WRITE,
        inspect=_tomorrow(("11:00", "dentist"), ("19:00", "choir")),
    ),
    Task(
        "calendar/place",
        "Choir is at the Corn Exchange tomorrow. Change the event's location.",
        calls=2,
        prepare=connecting.calendar,
        allows=_WRITE,
        inspect=_tomorrow(("09:00", "dentist"), ("19:00", "corn exchange")),
    ),
    Task(
        "calendar/cancel",
        "Cancel choir tomorrow.",
        calls=2,
        prepare=connecting.calendar,
        allows=((Kind.DELETE, "calendar:"),),
        inspect=_tomorrow(("09:00", "dentist")),
    ),
    Task(
        "calendar/to-file",
        "Write tomorrow's appointments to plan.txt.",
        calls=2,
        prepare=connecting.calendar,
        changes={"plan.txt": holds("dentist", "choir", never="yoga|haircut")},
    ),
)
