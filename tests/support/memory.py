"""Memory as its owner sees it: in files, and in the Library's views."""

import subprocess
import sys

from gillie.desk import memory as desk
from tests.support.scripted import call


class Notes:
    def __init__(self, kernel):
        self.kernel = kernel

    def path(self, note="MEMORY.md"):
        return self.kernel.app.home.memory / note

    def read(self, note="MEMORY.md"):
        return self.path(note).read_text(encoding="utf-8")

    def write(self, text, note="MEMORY.md"):
        self.path(note).parent.mkdir(parents=True, exist_ok=True)
        self.path(note).write_text(text, encoding="utf-8")

    def add(self, text, **options):
        return desk.add(self.kernel.app, text, "terminal", **options)

    def facts(self, note="MEMORY.md"):
        return [line for line in desk.note(self.kernel.app, note)["lines"] if line["fact"]]

    def texts(self, note="MEMORY.md"):
        return [fact["text"] for fact in self.facts(note)]

    def fact(self, word, note="MEMORY.md"):
        [found] = [fact for fact in self.facts(note) if word in fact["text"]]
        return found

    def everything(self):
        return sorted(text for each in desk.notes(self.kernel.app) for text in self.texts(each["note"]))


async def remember(kernel, *texts, said="Keep this in mind.", conversation="main", **options):
    calls = [call("remember", text=text, **options) for text in texts]
    return await kernel.ask(said, *calls, "Noted.", conversation=conversation)


def holding(home, *words):
    """The files of a home in which any of the words can be found, in any case."""
    files = (path for path in home.rglob("*") if path.is_file() and not path.name.endswith("-shm"))
    return [
        path.name for path in files if any(word.lower().encode() in _bytes(path).lower() for word in words)
    ]


def _bytes(path):
    """In another process, since closing the live journal in this one would drop SQLite's locks."""
    return (
        subprocess.check_output([sys.executable, "-ISc", _CAT, path])
        if path.suffix == ".db"
        else path.read_bytes()
    )


_CAT = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())"
