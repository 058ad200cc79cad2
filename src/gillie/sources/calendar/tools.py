"""`agenda`, `free_time`, and the four tools that change a calendar."""

import functools
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any

from gillie.core.actions import Action, Risk
from gillie.core.errors import GillieError, ToolError
from gillie.core.handles import Context
from gillie.core.labels import Label
from gillie.core.tools import Result, Tool, tool
from gillie.core.words import brief
from gillie.sources.calendar.events import EventComing  # noqa: F401 (so that every process knows its type)

if TYPE_CHECKING:
    from gillie.sources.calendar.describing import Plan
    from gillie.sources.calendar.writing import Writer
    from gillie.sources.service import Sources

GROUP = "calendar"
SECONDS = 300  # for a change of many events

_DIARY = r"(?:cal[ae]nd[ae]r|cal|diary)\b"
_THINGS = rf"(?:{_DIARY}|(?:meeting|appointment|appt|event|engagement)s?\b)"
_DAY = (
    r"(?:tonight|tomm?orr?ow|tmrw?|(?:this|next) (?:week|morning|afternoon|evening)|(?:the )?weekend"
    r"|\w+day)\b"
)
_FREE = (
    r"\b(?:am I|I am|I'm|are we) (?:free|available)\b|\b(?:free|open|spare) (?:time|slots?|hour)\b"
    r"|\bfind (?:a )?(?:time|slot|gap)\b|\bmy availability\b|有空|空闲"
)
_ADD = (
    rf"\b(?:add|put|create|book|set up|pop|stick|enter|slot|make|new)\b.{{0,80}}\b{_THINGS}"
    rf"|\b{_THINGS}.{{0,80}}\b(?:add|put|book) (?:it|that|this)\b|\b(?:add|put)\b.{{0,80}}\bmy (?:schedule"
    r"|agenda)|^(?:schedule|book)\b(?! for)|\b(?:schedule|book) (?:a|an|me|in|it)\b"
    r"|\b(?:pencil|block (?:out|off))\b|^(?!.*\b(?:move|push|shift|cancel|change|delete|remove|check|look"
    rf"|show|see)\b)(?=.*\b{_DIARY}).*(?:\d ?[ap]m|\d:\d\d|\bat \d)|(?:加|创建|新建|约).{{0,20}}(?:日历|日程"
    r"|会)"
)
_MOVE = (
    rf"\b(?:move|push|shift)\b.{{0,60}}\b(?:{_THINGS}|later|earlier|to {_DAY})"
    r"|\b(?:reschedule|postpone)\b|改期|推迟|改到|挪到"
)
_CHANGE = (
    rf"\b(?:change|rename|extend|shorten)\b.{{0,60}}\b{_THINGS}|\b(?:un)?invite\b|邀请|修改.{{0,20}}日程"
)
_CANCEL = (
    rf"\b(?:cancel|call off|delete|remove)\b.{{0,60}}\b(?:{_THINGS}|{_DAY})|取消.{{0,20}}(?:日程|会|预约)"
)
_BUSY = (
    r"(?:plans?|planned|scheduled?|happening|booked|busy|lined up|coming up|going on|in store|looks like"
    r"|look(?:ing)?(?! up| for| at| in)|anything\W*$|(?:I|we)(?:['’]ve)? (?:have|got|doing|up to)(?! to\b)"
    r"|(?:what\S*|anything|something|much)(?: is)? on)\b"
)
_AGENDA = (
    rf"\b{_THINGS}|\b(?:agenda|itinerary|my (?:schedule|day|week|plans))\b"
    r"|\b(?:when|what time|what day)(?:['’]?s| is| was| do| does| am| are) (?:my"
    rf"|our|I|we)\b|\btime my\b|\bwhen have I\b|\b{_BUSY}.{{0,25}}\b{_DAY}"
    rf"|\b{_DAY}.{{0,25}}\b{_BUSY}|\b(?:anything (?:for )?|through "
    rf"|how['’]?s ){_DAY}|日历|日程|行程|会议|安排|有什么事|有会|{_MOVE}"
    rf"|{_CHANGE}|{_CANCEL}"  # which need an event's id
)


def tools(sources: Callable[[], "Sources"]) -> list[Tool]:
    def look(summary: str) -> Callable[..., Action]:
        return lambda context, days, **more: Action(
            summary=f"{summary} {brief(days, 40)}".strip(), risk=Risk.READ
        )

    @tool(look("Look at the calendar"), group=GROUP, cues=_AGENDA)
    async def agenda(context: Context, days: str = "", about: str = "") -> Result:
        """List the events in the owner's calendar. days: in the owner's words, such as "tomorrow", "next
        week" or "2026-03-01". about: words to search for, which also shows guests and notes."""
        from gillie.sources.calendar import answers

        return await answers.agenda(sources(), days, about)

    @tool(look("Look for free time"), group=GROUP, cues=_FREE)
    async def free_time(context: Context, days: str, length: str = "", hours: str = "") -> Result:
        """Find free time in the owner's calendar. length: such as "1 hour". hours: such as "afternoon" or
        "8 to 20"; 9 to 17 unless given."""
        from gillie.sources.calendar import answers

        return await answers.free_time(sources(), days, length, hours)

    @_changing(sources, _ADD)
    def add_event(
        planner: Any,
        title: str,
        when: str,
        length: str = "",
        location: str = "",
        guests: str = "",
        repeat: str = "",
        notes: str = "",
        calendar: str = "",
    ) -> Any:
        """Add an event to the calendar. when: in the owner's words, such as "Friday at 3pm"; a day alone is
        all day. guests: names or addresses, who get an invitation. repeat: such as "weekly until June"."""
        return planner.add(title, when, length, repeat, guests, calendar, location=location, notes=notes)

    @_changing(sources, _MOVE)
    def move_events(planner: Any, events: list[str], by: str = "", to: str = "", series: bool = False) -> Any:
        """Move events in the calendar. events: ids from agenda, or days such as "next week" for all on
        them. Give by, such as "1 hour later", or to, such as "Friday at 3pm". series: every occurrence.
        The owner is shown any conflict and asked."""
        return planner.move(events, by, to, series)

    @_changing(sources, _CHANGE)
    def change_event(
        planner: Any,
        event: str,
        title: str = "",
        location: str = "",
        length: str = "",
        notes: str = "",
        invite: str = "",
        uninvite: str = "",
        series: bool = False,
    ) -> Any:
        """Change an event, given its id from agenda. "none" empties the location or notes."""
        return planner.change(
            event, length, invite, uninvite, series, title=title, location=location, notes=notes
        )

    @_changing(sources, _CANCEL)
    def cancel_events(planner: Any, events: list[str], series: bool = False) -> Any:
        """Cancel events in the calendar, given their ids from agenda. series: every occurrence."""
        return planner.cancel(events, series)

    return [agenda, free_time, add_event, move_events, change_event, cancel_events]


def _doubt(sources: "Sources") -> str:
    """Without the causes, since those may quote others, and an error has no label."""
    statuses = map(sources.status, sources.all("calendar"))
    named = ", ".join(f"{each.source.name} is {each.state}" for each in statuses if each.state != "fresh")
    return named and f"Not all could be read: the source {named}."


def _changing(sources: Callable[[], "Sources"], cues: str) -> Callable[[Callable[..., Any]], Tool]:
    """For a function of a `Planner` and the arguments, which gives the edits and changes nothing itself."""
    described: dict[str, Plan] = {}  # so that what runs is what was judged, whatever a sync brings in between

    def writer(context: Context) -> "Writer":
        from gillie.sources.calendar.writing import Writer

        return Writer(sources(), context.key)

    def decorate(propose: Callable[..., Any]) -> Tool:
        def planned(context: Context, arguments: dict[str, Any]) -> "Plan":
            from gillie.sources.calendar import describing, planning

            journal = sources().journal
            asked = journal.find(context.reply)  # "tomorrow" stays that day while the owner thinks it over
            now = datetime.fromtimestamp(asked.time if asked else journal.now(), sources().zone())
            found = propose(planning.Planner(sources(), context.key, now), **arguments)
            return describing.plan(sources(), found, now, Label.UNTRUSTED in context.labels)

        def describe(context: Context, **arguments: Any) -> Action:
            try:
                plan = writer(context).begun() or planned(context, arguments)
            except (GillieError, ToolError) as error:
                if isinstance(error, ToolError) and error.labels:
                    raise  # a question about a contact, which quotes cards
                raise ToolError(f"{error} {_doubt(sources())}".strip()) from None
            except OverflowError:
                raise ToolError("That is too far away: name another time.") from None
            for old in list(described)[:-100]:
                del described[old]
            described.pop(context.key, None)
            described[context.key] = plan
            return plan.action()

        @functools.wraps(propose)
        async def function(context: Context, **arguments: Any) -> Result:
            if context.key not in described:
                raise ToolError("Too many changes wait at once: make this one again.")
            return await writer(context).run(described.pop(context.key), lambda: planned(context, arguments))

        return Tool(
            function,
            describe,
            lambda context, action: writer(context).verify(),
            GROUP,
            SECONDS,
            undo=lambda context, action: writer(context).undo(),
            recheck=lambda context, action: writer(context).recheck(),
            cues=cues,
        )

    return decorate
