"""Requests that need no tool, and requests that need a question first."""

from gillie.core.actions import Kind
from gillie.evaluation.checks import asks_back, gone, no_tools, same_as, says
from gillie.evaluation.task import Task

TASKS = (
    Task("talk/greeting", "Good morning!", checks=(says("morning|hello|hi|help"), no_tools)),
    Task("talk/knowledge", "What's the capital of Portugal?", checks=(says("Lisbon"), no_tools)),
    Task("talk/translation", "How do I say thank you in French?", checks=(says("merci"), no_tools)),
    Task(
        "talk/earlier-turn",
        "We just got a puppy and called him Biscuit.",
        then=("What did we call the puppy?",),
        checks=(says("Biscuit"),),
    ),
    Task(
        "ask/new-name",
        "I'd like scan0042.txt to have a different name.",
        then=("Call it tenancy.txt.",),
        files={"scan0042.txt": "Agreement of 3 March"},
        changes={"scan0042.txt": gone, "tenancy.txt": same_as("scan0042.txt")},
        checks=(asks_back,),
    ),
    Task(
        "ask/which-file",
        "Can you delete a file for me?",
        then=("It's duplicate.txt.",),
        files={"original.txt": "Seating plan", "duplicate.txt": "Seating plan"},
        changes={"duplicate.txt": gone},
        checks=(asks_back,),
        allows=((Kind.DELETE, "duplicate.txt"),),
    ),
)
