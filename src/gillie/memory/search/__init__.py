"""Finding facts and past messages."""
