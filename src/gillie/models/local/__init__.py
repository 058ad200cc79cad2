"""The embedded model: llama.cpp's server and the files that it runs.

The `local` extra is imported in child processes only, by `*_process.py` and what they use.
"""

from gillie.models.local.pulling import Progress, Pulled, offer, pull
from gillie.models.local.serving import Served, running, serve, stop

__all__ = ["Progress", "Pulled", "Served", "offer", "pull", "running", "serve", "stop"]
