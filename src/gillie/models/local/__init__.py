"""The embedded model: llama.cpp's server, the encoder for embeddings, and the files that they run.

The `local` and `embeddings` extras are imported in child processes only, by `*_process.py` and what they use.
"""

from gillie.models.local.pulling import Progress, Pulled, offer, pull, pull_encoder
from gillie.models.local.serving import Served, running, serve, stop

__all__ = ["Progress", "Pulled", "Served", "offer", "pull", "pull_encoder", "running", "serve", "stop"]
