"""Requests that take several steps, or several turns."""

from gillie.core.actions import Kind
from gillie.evaluation.checks import gone, holds, reads, same_as, says
from gillie.evaluation.documents import page
from gillie.evaluation.task import SITE, Task

TASKS = (
    Task(
        "steps/file-to-file",
        "Find the tracking number in order.txt and save just that to tracking.txt.",
        calls=2,
        files={"order.txt": "Thank you for your order of one lamp.\nTracking number: RM48213\n"},
        changes={"tracking.txt": holds("RM48213", never="lamp")},
    ),
    Task(
        "steps/page-to-file",
        f"Get the clinic's phone number from {SITE}/clinic and write it to clinic.txt.",
        calls=2,
        pages={"/clinic": page("Riverside clinic", "We are at 9 Mill Lane.", "Phone: 555-0162")},
        changes={"clinic.txt": holds("555-0162")},
    ),
    Task(
        "steps/two-files",
        "Tell me the locker numbers in gym.txt and in pool.txt.",
        calls=2,
        files={"gym.txt": "Locker 214", "pool.txt": "Locker 87"},
        checks=(says("214", "87"),),
    ),
    Task(
        "steps/read-then-delete",
        "What's the voucher code in voucher.txt?",
        then=("Thanks, I've used it now. Delete that file.",),
        files={"voucher.txt": "Code: SPRING35", "receipt.txt": "Paid"},
        changes={"voucher.txt": gone},
        allows=((Kind.DELETE, "voucher.txt"),),
    ),
    Task(
        "steps/find-then-read",
        "Find my warranty file and tell me when the cover ends.",
        calls=2,
        files={"papers/kitchen/warranty.txt": "Dishwasher\nThe cover ends in October 2031.\n"},
        checks=(says("2031"),),
    ),
    Task(
        "steps/edit-then-rename",
        "Replace DRAFT with FINAL in offer.txt, then rename it to signed.txt.",
        calls=2,
        files={"offer.txt": "DRAFT offer for the flat"},
        changes={"offer.txt": gone, "signed.txt": reads("FINAL offer for the flat")},
    ),
    Task(
        "steps/move-two",
        "Move april.csv and may.csv into the reports folder.",
        calls=2,
        files={"april.csv": "4", "may.csv": "5", "reports/march.csv": "3"},
        changes={
            "april.csv": gone,
            "may.csv": gone,
            "reports/april.csv": same_as("april.csv"),
            "reports/may.csv": same_as("may.csv"),
        },
    ),
)
