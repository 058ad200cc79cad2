"""Backups: one encrypted file with all of a home that cannot be made again."""
