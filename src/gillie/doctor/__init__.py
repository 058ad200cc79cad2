"""Runs every package's probes."""
