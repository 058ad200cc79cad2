"""The types and protocols that every package shares. Nothing here does I/O."""
