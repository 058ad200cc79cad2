"""Where a command's output goes."""

import re
from itertools import pairwise

from gillie.sentinel.bash.model import Command, is_stream
from gillie.sentinel.bash.words import has_option, operands


def written(command: Command) -> list[str]:
    """The files that a command visibly writes."""
    program, arguments = command.program, command.arguments
    files = operands(arguments)
    if program in ("cp", "mv", "ln", "install", "rsync", "scp") and files:
        folder = next((b for a, b in pairwise(arguments) if a == "-t"), files[-1])
        inside = [f"{folder.rstrip('/')}/{each.rpartition('/')[2]}" for each in files if each != folder]
        files = [folder, *(inside if len(inside) > 1 or _is_folder(folder) else ())]
    elif program == "dd":
        files = [text[3:] for text in arguments if text.startswith("of=")]
    elif program in ("curl", "wget"):
        pairs = pairwise(arguments)
        letter = "o" if program == "curl" else "O"
        files = [b for a, b in pairs if re.fullmatch(rf"-\w*{letter}|--output(-document)?", a)]
        files += [
            found[1] for a in arguments if (found := re.fullmatch(rf"(?:-{letter}|--output\S*?=)(.+)", a))
        ]
    elif program in ("sed", "perl"):
        files = files if has_option(arguments, "i", "--in-place") else []
    elif program not in ("tee", "touch", "chmod", "patch", "sponge"):
        files = []
    return [path for path in (*command.writes, *files) if not is_stream(path)]


def _is_folder(path: str) -> bool:
    return path.endswith(("/", "/.", "/.git", "/.vscode", "/.config")) or path in (".", "..", "~", "$HOME")
