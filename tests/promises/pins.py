"""Records the promises as they are now, in tests/promises/pinned/. It refuses to drop one.

.venv/bin/python -m tests.promises.pins

A line is `subject: part part …`. A part is a name, with `!` if it is required, and `=a|b` for what it takes.
"""

import sys
from pathlib import Path

from tests.promises.surface import SURFACES, part

FOLDER = Path(__file__).parent / "pinned"
RECORD = "`.venv/bin/python -m tests.promises.pins`"


def gathered(lines):
    """By subject and name, whether a part is required and what it takes. A repeated one is merged."""
    found = {}
    for subject, parts in lines:
        known = found.setdefault(subject, {})
        for each in parts:
            name, _, values = each.partition("=")
            required, before = known.get(name.rstrip("!"), (False, set()))
            known[name.rstrip("!")] = (required or name.endswith("!"), before | set(values.split("|")) - {""})
    return found


def parsed(text):
    return gathered((subject, parts.split()) for subject, _, parts in (f"{e} ".partition(": ") for e in text))


def pinned(surface):
    return parsed((FOLDER / f"{surface}.txt").read_text(encoding="utf-8").splitlines())


def written(found):
    for subject, parts in sorted(found.items()):
        yield " ".join([f"{subject}:", *(part(name, *parts[name]) for name in sorted(parts))])


def broken(before, now):
    """What was accepted before, and is not now."""
    for subject, old in before.items():
        if (new := now.get(subject)) is None:
            yield f"{subject} is gone"
            continue
        for name, (_, values) in old.items():
            if name not in new:
                yield f"{subject}: {name} is gone"
            elif lost := sorted(each for each in values if not takes(new[name][1], each)):
                yield f"{subject}: {name} no longer takes {', '.join(lost)}"
            elif new[name][1] and not values:
                yield f"{subject}: {name} now needs a value"
        for name, (required, _) in new.items():
            holder = name.rpartition(".")[0]  # a new object may have required fields of its own
            if required and not old.get(name, [False])[0] and (not holder or holder in old):
                yield f"{subject}: {name} is now required"


def takes(values, value):
    """A type is wider than its choices, and a number than a whole one."""
    wider = {"string", "value"} if value.startswith("'") else {"number"} if value == "integer" else set()
    return bool(values & {value, "any", *wider})


def main(anew):
    FOLDER.mkdir(exist_ok=True)
    found = {name: gathered(read()) for name, read in SURFACES.items()}
    if not anew and (faults := [each for name in found for each in broken(pinned(name), found[name])]):
        sys.exit("\n".join([*faults, "Nothing was recorded. Only before a release may --anew drop these."]))
    for name, each in found.items():
        text = "".join(f"{line}\n" for line in written(each))
        (FOLDER / f"{name}.txt").write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main("--anew" in sys.argv)
