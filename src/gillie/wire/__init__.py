"""Protocol clients that several packages need."""
