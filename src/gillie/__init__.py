"""Gillie, a personal agent. `__all__` is the whole public Python interface; the rest is private."""

__version__ = "0.1.0"
__all__ = ["__version__"]
