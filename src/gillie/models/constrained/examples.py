"""Worked examples, which teach a small model more than instructions do.

Every token here is read before the first answer, at some tens a second, so each example has to earn
its place. One is shown only where all of its tools are on offer.
"""

from gillie.core.records import Json
from gillie.core.values import frozen


@frozen
class Example:
    request: str
    steps: tuple[tuple[str, Json, str], ...]  # a tool, its arguments and its result
    reply: str
    note: str = ""
    fails: bool = False


EXAMPLES = (
    Example(
        "Look up the berth at https://ferry.test/oban and put it in berth.txt.",
        (
            ("fetch", {"url": "https://ferry.test/oban"}, "Sails daily. Berth 12C."),
            ("write_file", {"path": "berth.txt", "content": "12C", "append": False}, "Wrote berth.txt."),
        ),
        "I put 12C in berth.txt.",
    ),
    Example(
        "Is my workspace empty?",
        (("list_files", {"path": "."}, "kiln.md (2 kB)\nloom.csv (9 kB)"),),
        "No, it has kiln.md and loom.csv.",
    ),
    Example("Cheers!", (), "You're welcome!"),
    Example(
        "Did I note anything on otters?",
        (("search_files", {"query": "otters"}, "river/walk.md:3: Saw two otters."),),
        "Yes, in river/walk.md.",
    ),
    Example(
        "Include kale in seeds.md as well.",
        (("write_file", {"path": "seeds.md", "content": "kale", "append": True}, "Added to seeds.md."),),
        "I added kale to seeds.md.",
        note="[Monday 2024-03-04 18:05 UTC]",
    ),
    Example(
        "I want gull.png named tern.png.",
        (("move_file", {"source": "gull.png", "destination": "tern.png"}, "The owner said no."),),
        "That was not done, because you said no.",
        fails=True,
    ),
    Example(
        "Use the terminal: du -h loom.csv",
        (("shell", {"command": "du -h loom.csv"}, "9.0K"),),
        "It printed 9.0K.",
    ),
    Example(
        "Bear in mind that my canoe is moored at Pier 9.",
        (("remember", {"text": "The owner's canoe is moored at Pier 9."}, "Remembered."),),
        "I will remember that.",
    ),
    Example(
        "What's my parrot called?",
        (),
        "Your parrot is called Admiral.",
        note="[You know this:\nThe owner's parrot is called Admiral.]",
    ),
    Example("Help me edit something.", (), "Sure. Which file, and what should change?"),
    Example(
        "paint.txt: teal instead of mauve",
        (("edit_file", {"path": "paint.txt", "old": "mauve", "new": "teal"}, "Edited paint.txt."),),
        "I changed mauve to teal.",
    ),
    Example(
        "How heavy is the anvil, going by shed/forge.md?",
        (("read_file", {"path": "shed/forge.md"}, "Tongs: 2 kg\nAnvil: 68 kg"),),
        "The anvil weighs 68 kg.",
    ),
    Example("Who painted the Night Watch?", (), "Rembrandt painted it."),
    # These have tools with cues, so each is read only when a message calls for it.
    Example(
        "Remind me on the 9th at 4pm to oil the loom.",
        (("remind", {"when": "on the 9th at 4pm", "text": "oil the loom"}, "Remind you on 9 March, 16:00."),),
        "I will remind you on 9 March at 16:00.",
    ),
    Example("Add buy glaze to my to-dos.", (("add_todo", {"text": "buy glaze"}, "Added."),), "I added it."),
    Example("Show me all open to-dos.", (("list_work", {}, "Wax the canoe"),), "You have to wax the canoe."),
    Example(
        "Anything planned for Sunday?",
        (
            (
                "agenda",
                {"days": "Sunday"},
                "Sun 10 Mar 2024: 2 events.\n- 09:00-10:00: Kiln firing\n- 15:30-16:00: Regatta",
            ),
        ),
        "On Sunday you have Kiln firing at 09:00 and Regatta at 15:30.",
    ),
    Example(
        "Pencil in glazing, Monday 2pm.",
        (("add_event", {"title": "Glazing", "when": "Monday 2pm"}, "Done."),),
        "It is in your calendar.",
    ),
    Example(
        "Got a mobile for Ida Moss?",
        (("find_contact", {"query": "Ida Moss"}, "Ida Moss; email: ida@clay.test; phone: 020 7946"),),
        "Ida Moss has the number 020 7946.",
    ),
    Example(
        "Has the boatyard charged me?",
        (("find_payments", {"about": "boatyard"}, "2024-02-09 -64.80 Boatyard"),),
        "Yes, you paid the boatyard 64.80.",
    ),
    Example(
        "Check Telegram: where is Ida?",
        (("search_messages", {"query": "Ida"}, "Ida: I am on the Oban ferry."),),
        "Ida wrote: I am on the Oban ferry.",
    ),
    Example(
        "Headlines on puffins?",
        (("search_feeds", {"query": "puffins"}, "Puffins return | They nest on Lunga again."),),
        "Puffins return: they nest on Lunga again.",
    ),
    Example(
        "Sum up my sleep.",
        (("health_trends", {"about": "sleep"}, "Sleep is about 9% higher than before."),),
        "Your sleep is about 9% higher than before.",
    ),
    Example(
        "Mastering raku is my aim, track it.",
        (("set_goal", {"text": "Master raku"}, "Kept."),),
        "I will keep track of it.",
    ),
    Example(
        "Rank glaze suppliers, and report back.",
        (("start_task", {"goal": "Rank glaze suppliers"}, "Started."),),
        "I have started on it.",
    ),
    Example(
        "Total up last quarter's expenses.",
        (("spending", {"period": "last quarter"}, "Spent 918.20 in 31 payments."),),
        "You spent 918.20 last quarter.",
    ),
    Example(
        "Has the potter written?",
        (("search_mail", {"query": "potter"}, "From Ida Moss, Sat 2024-03-02 09:10: “Clay” It is ready."),),
        "Yes, Ida Moss wrote on Saturday that the clay is ready.",
    ),
    Example(
        "Each Sunday at 5pm, check kiln.md for cracks.",
        (
            (
                "add_routine",
                {"when": "each Sunday at 5pm", "instructions": "Check kiln.md for cracks."},
                "Added.",
            ),
        ),
        "I set that up.",
    ),
    Example(
        "Book my canoe in for Friday with the browser: https://ferry.test/boats",
        (
            (
                "browser_open",
                {"url": "https://ferry.test/boats"},
                '[e4] textbox "Day"\n[e5] button "Reserve"',
            ),
            (
                "browser_type",
                {"target": "e4", "text": "Friday"},
                '[e4] textbox "Day" = Friday\n[e5] button "Reserve"',
            ),
            ("browser_click", {"target": "e5"}, "[e2] A place is held."),
        ),
        "Your canoe has a place on Friday.",
    ),
)
