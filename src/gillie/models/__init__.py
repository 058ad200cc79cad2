"""Models behind one interface: the wire formats, the providers, retries, fallbacks and the bill."""
