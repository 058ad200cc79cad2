"""`gillie completion`."""

from typing import Literal

from cyclopts.completion import ShellDetectionError

from gillie.cli import commands
from gillie.core.errors import GillieError


def completion(shell: Literal["bash", "zsh", "fish", "powershell"] | None = None, /) -> None:
    """Print a script with which a shell completes Gillie's commands and flags.

    Parameters
    ----------
    shell
        By default, the one that you are in.
    """
    try:
        print(commands().generate_completion(shell=shell))
    except ShellDetectionError:
        raise GillieError("Your shell is not known: name it, as in gillie completion bash.") from None
