"""Text for a header, which stays text."""

from email.header import Header


def encoded(text: str, header: str) -> str:
    return text if text.isascii() else Header(text, "utf-8", 76, header).encode(linesep="\r\n")


def inert(text: str) -> str:
    """The email package decodes what looks like an encoded word, line breaks and all."""
    return text.replace("=?", "= ?")
