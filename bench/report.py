"""Printing figures beside their targets."""

import sys


def report(figures):
    """Each figure is a name, a value, and the most that it may be or None. A miss exits with 1."""
    missed = False
    for name, value, most in figures:
        miss = most is not None and value > most
        target = "" if most is None else f"at most {most:,}{', MISSED' if miss else ''}"
        print(f"{name:<62}{round(value, 3):>10,}  {target}".rstrip(), flush=True)
        missed |= miss
    sys.exit(missed)
