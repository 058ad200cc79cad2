"""The agent's face, where the owner has chosen a picture in place of the one that the app draws."""

import base64
from pathlib import Path

from gillie.app import App
from gillie.core.errors import GillieError, TooLarge, ToolError
from gillie.home.files import storing, write_atomically

LARGEST = 20_000_000
LONGEST_DESCRIPTION = 1_000
SIDE = 256

_PORTRAIT = "An avatar: one friendly face, centred, filling a square, on a plain background, with no text. "


def place(app: App) -> Path:
    return app.home.root / "face.png"


def version(app: App) -> str:
    """Empty for the default face."""
    try:
        return str(place(app).stat().st_mtime_ns)
    except OSError:
        return ""


def too_large() -> TooLarge:
    return TooLarge(f"A picture for the face may have {LARGEST // 10**6} MB: choose a smaller one.")


async def choose(app: App, picture: bytes) -> None:
    """Only its pixels are kept, so neither a script nor where a photo was taken."""
    from gillie.text import documents

    if len(picture) > LARGEST:
        raise too_large()
    try:
        square = await documents.picture(picture, "PNG", SIDE)
    except ToolError:
        raise GillieError(
            "That is no picture that Gillie can read: choose a PNG, JPEG, WebP or GIF file."
        ) from None
    with storing(place(app)):
        write_atomically(place(app), square)


async def draw(app: App, description: str) -> None:
    if not 0 < len(description.strip()) <= LONGEST_DESCRIPTION:
        raise GillieError(f"Describe the face, in at most {LONGEST_DESCRIPTION:,} characters.")
    app.check_budget()
    await choose(app, base64.b64decode((await app.models.draw(_PORTRAIT + description.strip())).data))


def reset(app: App) -> None:
    with storing(place(app)):
        place(app).unlink(missing_ok=True)
