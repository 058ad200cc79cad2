"""The system's keyring, where there is one."""

import contextlib

from gillie.core.records import new_id

SERVICE = "gillie"


def fetch(name: str) -> str:
    """Empty where there is no such entry, or no keyring that works."""
    import keyring

    try:
        return keyring.get_password(SERVICE, name) or ""
    except Exception:  # each backend has errors of its own, D-Bus's among them
        return ""


def store(name: str, value: str) -> bool:
    """Whether it can be read back. Some backends take a value and keep nothing."""
    import keyring

    try:
        keyring.set_password(SERVICE, name, value)
    except Exception:
        return False
    return fetch(name) == value


def delete(name: str) -> None:
    import keyring

    with contextlib.suppress(Exception):
        keyring.delete_password(SERVICE, name)


def works() -> bool:
    stored = store(name := f"trial-{new_id()}", "trial")
    delete(name)
    return stored
