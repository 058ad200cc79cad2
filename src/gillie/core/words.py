"""Small things that are done to text everywhere."""


def brief(text: str, width: int = 80) -> str:
    """One line, for a summary or a title."""
    line = " ".join(text[: width * 20].split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def counted(number: int, thing: str) -> str:
    """As in 1 file, or 1,200 files."""
    return f"{number:,} {thing}{'s' * (number != 1)}"
