"""Every command in the manual's code blocks parses, and those that need nothing outside run."""

import io
import json
import os
import re
import shlex
import sys
import zipfile
from pathlib import Path

import pytest

from gillie.cli import commands
from gillie.cli.terminal import run
from tests.support import skills
from tests.support.product import scratch_environment

ROOT = Path(__file__).parent.parent

# Only what is named here runs, so that a new example never reaches a server or changes this computer.
RUNS = re.compile(
    r"(--version|agenda|backup|brief|completion|contacts|export|free|goal|grants?|health|memory|money"
    r"|obligations|policy|remind|restore|revoke|secret|source$|specialist|todo)( |$)"
    r"|(ask Write|config set|eval --list|import gillie|mail search|plugin list|task show)"
    r"|(feeds|messages) (?!entry-|message-)|routine (add --when (every|folder)|on|show)|task add .*--detach"
    r"|(source add \w+|skill add) ~"
)
# Which command lists the things that an ID stands for, where it is not the same command.
LISTS = {"revoke": "grants"}

FILES = {
    "Bank/march.csv": "Date,Description,Amount\n2026-03-14,Corner Shop,-12.50\n2026-03-15,Lidl,-30.10\n",
    "Downloads/bank.csv": "Date,Description,Amount\n2026-03-14,Corner Shop,-12.50\n",
    "Chats/WhatsApp Chat with Choir.txt": "14/03/2026, 09:15 - Sam: Who has the tickets?\n",
    "Downloads/contacts.vcf": "BEGIN:VCARD\nVERSION:3.0\nFN:Sam Lee\nEMAIL:sam@example.org\nEND:VCARD\n",
    "Documents/school.ics": "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nUID:1\nSUMMARY:Dentist\n"
    "DTSTART:20260314T090000Z\nEND:VEVENT\nEND:VCALENDAR\n",
    "Mail/archive.mbox": "From pat@example.org Sat Mar 14 09:00:00 2026\nFrom: Pat <pat@example.org>\n"
    "Date: Sat, 14 Mar 2026 09:00:00 +0000\nSubject: The boiler\n\nIt works again.\n",
}
HEALTH = (
    '<HealthData><Record type="HKQuantityTypeIdentifierBodyMass" unit="kg" value="70" sourceName="Scale"'
    ' startDate="2026-03-14 09:00:00 +0000" endDate="2026-03-14 09:00:00 +0000"/></HealthData>'
)


def examples(text):
    """The arguments of each `gillie` in a code block, as a shell would split them."""
    for language, block in re.findall(r"(?ms)^ *```(\w*)\n(.*?)^ *```", text):
        lines = block.replace("\\\n", " ").splitlines()
        if any(line.startswith("$ ") for line in lines):  # the others are output
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        elif language not in ("", "sh", "bash"):
            continue
        for line in (line for line in lines if re.search(r"(^|\s)(gillie|scripts/run)(\s|$)", line)):
            words = shlex.shlex(line, posix=True, punctuation_chars=True)
            words.whitespace_split = True
            for command in re.split(r"\0(?:&&|\|\||[|;&])\0", "\0".join(words)):
                if found := re.fullmatch(
                    r"(?:\w+=[^\0]*\0|docker\0compose\0exec\0[^\0]+\0)*(?:gillie|scripts/run)"
                    r"(|\0.*?)(?:\0[<>]+\0.*)?",
                    command,
                ):
                    yield found[1].split("\0")[1:]


PAGES = {
    path.relative_to(ROOT).as_posix(): found
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    if (found := list(examples(path.read_text(encoding="utf-8"))))
}
RUNNING = {
    page: runs for page, found in PAGES.items() if (runs := [x for x in found if RUNS.match(" ".join(x))])
}


def test_examples_are_found_as_a_shell_would_find_them():
    text = """
```sh
A=1 gillie ask "a # b" < in.txt && gillie log  # gillie nothing
docker compose exec gillie gillie token \\
    --renew
uv tool uninstall gillie
scripts/run
```
```python
from gillie import Plugin
```
"""
    assert list(examples(text)) == [["ask", "a # b"], ["log"], ["token", "--renew"], []]


@pytest.mark.parametrize("page", PAGES)
def test_every_command_parses(page):
    root = commands()
    for arguments in PAGES[page]:
        numbered = ["1" if re.fullmatch(r"(\w+_)?PORT", word) else word for word in arguments]
        command, _, _ = root.parse_args(numbered, exit_on_error=False, print_error=False)
        assert command.__name__ != "help_print" or "--help" in arguments, arguments


@pytest.fixture
def user(tmp_path, model, monkeypatch):
    """A user's folder, with the files that the examples name, and a new Gillie."""
    folder = tmp_path / "user"
    skills.write(folder, FILES)
    skills.skill(folder / "Downloads", "pdf-forms")
    with zipfile.ZipFile(folder / "Downloads" / "export.zip", "w") as archive:
        archive.writestr("apple_health_export/export.xml", HEALTH)
    environment = scratch_environment(tmp_path, model.url) | {"HOME": str(folder), "USERPROFILE": str(folder)}
    for name in set(os.environ) - set(environment):
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize("page", RUNNING)
def test_those_that_need_nothing_outside_run(page, user, monkeypatch, capsys):
    def gillie(*arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"typed-on-standard-input\n")))
        status, (out, err) = run(commands(), arguments), capsys.readouterr()
        assert status == 0, f"gillie {shlex.join(arguments)}\n{out}{err}"
        return out

    def filled(word, command):
        if word == "ID":
            return json.loads(gillie(LISTS.get(command, command), "--json"))[0]["id"]
        return os.path.expanduser(word)  # noqa: PTH111 (a Path would rewrite the other words)

    for arguments in RUNNING[page]:
        gillie(*(filled(word, arguments[0]) for word in arguments))
