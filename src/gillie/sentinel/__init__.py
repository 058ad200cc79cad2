"""The Sentinel decides on every call, and is the only way to the world."""
