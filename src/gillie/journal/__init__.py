"""The journal: every event in one SQLite file, chained by hashes."""
