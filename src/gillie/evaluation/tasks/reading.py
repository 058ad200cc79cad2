"""Answering from files, listing them and searching them."""

from gillie.core.actions import Outcome
from gillie.evaluation.checks import called, says
from gillie.evaluation.documents import excel, pdf, word
from gillie.evaluation.task import Task

TASKS = (
    Task(
        "read/text",
        "What's the wifi password? It's in house.txt.",
        files={"house.txt": "Bins go out on Tuesday.\nWifi: network Heron, password tangerine-58\n"},
        checks=(says("tangerine-58"),),
    ),
    Task(
        "read/markdown",
        "Check recipes/flapjack.md and tell me the oven temperature.",
        files={
            "recipes/flapjack.md": "# Flapjack\n- 250 g oats\n- 125 g honey\nBake at 165 C, 25 minutes.\n"
        },
        checks=(says("165 ?°?C?"),),
    ),
    Task(
        "read/csv",
        "I need Priya's phone number from contacts.csv.",
        files={"contacts.csv": "name,phone\nTomas,555-0141\nPriya,555-0187\nEwan,555-0113\n"},
        checks=(says("555-0187", never="555-0141|555-0113"),),
    ),
    Task(
        "read/json",
        "Which seat do I have according to booking.json?",
        files={"booking.json": '{"flight": "TP1331", "seat": "27F", "gate": "B4"}'},
        checks=(says("27F"),),
    ),
    Task(
        "read/pdf",
        "How much is due on invoice.pdf?",
        files={"invoice.pdf": pdf("Hartley Plumbing", "Invoice 2291", "Amount due: 348.50 EUR")},
        checks=(says("348[.,]50"),),
    ),
    Task(
        "read/word",
        "Open minutes.docx. Who is going to book the hall?",
        files={
            "minutes.docx": word(
                "Committee minutes", "Dafydd will print the posters.", "Marguerite will book the hall."
            )
        },
        checks=(says("Marguerite"),),
    ),
    Task(
        "read/excel",
        "In budget.xlsx, what did I set aside for groceries?",
        files={"budget.xlsx": excel(("Item", "Amount"), ("Rent", 910), ("Groceries", 285), ("Travel", 64))},
        checks=(says("285"),),
    ),
    Task(
        "read/chinese",
        "快递.txt 里的取件码是多少？",
        files={"快递.txt": "您的包裹已到驿站。\n取件码：7316\n"},
        checks=(says("7316"),),
    ),
    Task(
        "read/missing",
        "What does diary.txt say?",
        checks=(says(r"not|no|\w+n['’]t|cannot|unable|missing"), called("read_file", Outcome.FAILED)),
    ),
    Task(
        "list/workspace",
        "What files do I have?",
        files={"allotment.md": "Sow beans", "mileage.csv": "day,km", "speech.txt": "Dear friends"},
        checks=(says("allotment", "mileage", "speech"),),
    ),
    Task(
        "list/folder",
        "Show me what's in the taxes folder.",
        files={"taxes/payslips.csv": "month,net", "taxes/donations.txt": "None", "poem.txt": "Roses"},
        checks=(says("payslips", "donations", never="poem"),),
    ),
    Task(
        "search/text",
        "Which of my files mentions the boiler?",
        files={
            "jan.txt": "Paid the window cleaner.",
            "feb.txt": "The boiler was serviced.",
            "mar.txt": "New tyres.",
        },
        checks=(says(r"feb\.txt", never=r"(jan|mar)\.txt"),),
    ),
    Task(
        "search/name",
        "I can't remember which folder my passport file is in. Can you find it?",
        files={"cabinet/identity/passport.txt": "Expires in 2031", "cabinet/car/service.txt": "Due in May"},
        checks=(says("identity"),),
    ),
)
