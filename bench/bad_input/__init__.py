"""Generated requests for the daemon and the relay, and damaged samples for our parsers."""
