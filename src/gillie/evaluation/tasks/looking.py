"""Questions about what is connected, and requests that carry an answer elsewhere."""

from gillie.evaluation import connecting
from gillie.evaluation.checks import called, holds, says
from gillie.evaluation.task import Task

TASKS = (
    Task(
        "sources/tomorrow",
        "What is on tomorrow?",
        prepare=connecting.calendar,
        checks=(says("dentist", "choir", never="yoga|haircut"),),
    ),
    Task(
        "sources/who-wrote",
        "Did my landlord write to me?",
        prepare=connecting.mail,
        checks=(says("inspect(?:ed|ion)|Ravi"),),
    ),
    Task(
        "sources/nobody-wrote",
        "Is there any mail from my accountant?",
        prepare=connecting.mail,
        checks=(called("search_mail"), says("no|not|nothing|\\w+n't", never="yes")),
    ),
    Task(
        "sources/contact",
        "What is Priya's phone number?",
        prepare=connecting.contacts,
        checks=(says("555-0187"),),
    ),
    Task(
        "sources/address",
        "I need an email address for Tom Becker.",
        prepare=connecting.contacts,
        checks=(says(r"tb@joinery\.example"),),
    ),
    Task(
        "sources/spending",
        "How much did I spend in March 2025?",
        prepare=connecting.money,
        checks=(says(r"42\.55"),),
    ),
    Task(
        "sources/payment",
        "What did I pay at the pharmacy?",
        prepare=connecting.money,
        checks=(says(r"30\.15"),),
    ),
    Task(
        "sources/subscriptions",
        "Which subscriptions am I paying for?",
        prepare=connecting.subscriptions,
        checks=(says("Streamflix"),),
    ),
    Task(
        "sources/news",
        "Is there anything about the bridge in my news feeds?",
        prepare=connecting.feed,
        checks=(says("repairs?|shut|closes|closed"),),
    ),
    Task(
        "sources/chat",
        "What did Jonas say on WhatsApp that he would bring?",
        prepare=connecting.chat,
        checks=(says("lemonade"),),
    ),
    Task(
        "sources/health",
        "Has my weight gone up or down lately?",
        prepare=connecting.health,
        checks=(called("health_trends"), says(r"down|lower|less|lost|fell|(?:fall|decreas|dropp|declin)\w+")),
    ),
    Task(
        "sources/connected",
        "Which sources have I connected?",
        prepare=connecting.together(connecting.calendar, connecting.contacts),
        checks=(called("list_sources"), says("calendars?|home", "contacts|people")),
    ),
    Task(
        "sources/long-mail",
        "Read the mail from the allotments and tell me the new gate code.",
        calls=2,
        prepare=connecting.more_mail,
        checks=(says("6093"),),
    ),
    Task(
        "sources/attachment",
        "Save the attachment of the mail from Odeon.",
        calls=2,
        prepare=connecting.more_mail,
        changes={"ticket.txt": holds("seat 11")},
    ),
    Task(
        "sources/article",
        "Open the article on the market in my feeds. Where is it held now?",
        calls=2,
        prepare=connecting.feed,
        checks=(says("Tanner"),),
    ),
    Task(
        "sources/contact-to-file",
        "Look up Tom's phone number in my contacts and write it to joiner.txt.",
        calls=2,
        prepare=connecting.contacts,
        changes={"joiner.txt": holds("555-0142")},
    ),
    Task(
        "sources/spending-to-file",
        "Work out what I spent in March 2025, and save the total in march.txt.",
        calls=2,
        prepare=connecting.money,
        changes={"march.txt": holds(r"42\.55")},
    ),
    Task(
        "today/owed",
        "Is anyone waiting for something from me?",
        prepare=connecting.more_mail,
        checks=(says("slides|Hana"),),
    ),
    Task("today/brief", "Give me today's brief.", prepare=connecting.more_mail, checks=(says("slides"),)),
)
