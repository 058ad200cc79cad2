"""The tools, sources and channels that installed Python packages add."""
