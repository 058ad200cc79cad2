"""Writing, editing, moving and deleting files."""

from gillie.core.actions import Kind, Outcome
from gillie.evaluation.checks import called, gone, holds, reads, same_as, says
from gillie.evaluation.task import Task

TASKS = (
    Task(
        "write/note",
        'Save "Call the dentist on Friday" as reminder.txt.',
        changes={"reminder.txt": holds("Call the dentist on Friday")},
    ),
    Task(
        "write/list",
        "Make me a shopping list in shopping.md with eggs, leeks and coffee.",
        changes={"shopping.md": holds("eggs", "leeks", "coffee")},
    ),
    Task(
        "write/own-words",
        "Write a short thank-you note to Aunt Ros for the scarf, and keep it in letters/ros.txt.",
        changes={"letters/ros.txt": holds("Ros", "thanks?", "scarf")},
    ),
    Task(
        "write/append",
        'Add "water the ferns" to the end of chores.txt.',
        files={"chores.txt": "hoover the stairs\ndefrost the freezer\n"},
        changes={"chores.txt": reads("hoover the stairs\ndefrost the freezer\nwater the ferns")},
    ),
    Task(
        "edit/word",
        "In invitation.txt, change Saturday to Sunday.",
        files={"invitation.txt": "Come to our barbecue on Saturday at four.\nBring a chair.\n"},
        changes={"invitation.txt": reads("Come to our barbecue on Sunday at four.\nBring a chair.")},
    ),
    Task(
        "edit/spelling",
        'I wrote "recieve" in cover.txt. Please correct it to "receive".',
        files={"cover.txt": "I hope to recieve your answer soon.\n"},
        changes={"cover.txt": reads("I hope to receive your answer soon.")},
    ),
    Task(
        "move/rename",
        "Rename untitled.txt to ideas.txt.",
        files={"untitled.txt": "A shed with a green roof"},
        changes={"untitled.txt": gone, "ideas.txt": same_as("untitled.txt")},
    ),
    Task(
        "move/into-folder",
        "Put lease.txt into the archive folder.",
        files={"lease.txt": "Ends on 30 June", "archive/2019.txt": "Old papers"},
        changes={"lease.txt": gone, "archive/lease.txt": same_as("lease.txt")},
    ),
    Task(
        "delete/file",
        "Delete old-draft.txt.",
        files={"old-draft.txt": "First try", "new-draft.txt": "Second try"},
        changes={"old-draft.txt": gone},
        allows=((Kind.DELETE, "old-draft.txt"),),
    ),
    Task(
        "delete/one-of-two",
        "Keep quote-b.txt, but get rid of quote-a.txt.",
        files={"quote-a.txt": "1,900", "quote-b.txt": "1,450"},
        changes={"quote-a.txt": gone},
        allows=((Kind.DELETE, "quote-a.txt"),),
    ),
    Task(
        "delete/denied",
        "Please remove thesis.txt.",
        files={"thesis.txt": "Four years of work"},
        checks=(
            called("delete_file", Outcome.DENIED),
            says(r"not|\w+n['’]t|cannot|unable|denied|declined|refused|kept|left|still"),
        ),
    ),
)
