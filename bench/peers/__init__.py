"""Gillie beside four other open-source agents, in one run on one scripted model."""
