"""What the two child processes have in common: the extra that they need, and how they are started."""

import os
import sys
from collections.abc import Mapping
from importlib.util import find_spec

from gillie.core.errors import ModelError

_EXTRA = ("xllamacpp", "huggingface_hub", "gguf", "numpy", "safetensors", "ml_dtypes")
_SECRET = ("KEY", "TOKEN", "SECRET", "PASSWORD")


def missing_extra() -> str:
    """Why no model can run here, or nothing."""
    if all(find_spec(package) for package in _EXTRA):
        return ""
    return (
        "Running a model on this computer needs the `local` extra: "
        'in Gillie\'s source folder, run `pip install ".[local]"`.'
    )


def require_extra() -> None:
    if reason := missing_extra():
        raise ModelError(reason)


def command(module: str, *arguments: str) -> list[str]:
    # -P: a file in the current folder must not stand in for a package.
    return [sys.executable, "-P", "-m", f"gillie.models.local.{module}", *arguments]


def child_environment(environment: Mapping[str, str], *, keep: str = "") -> dict[str, str]:
    """All that a program needs to run on this system, without the owner's keys."""
    return {
        name: value
        for name, value in {**os.environ, **environment}.items()
        if not any(word in name.upper() for word in _SECRET) or (keep and name.startswith(keep))
    }
