"""Writing a home out as Markdown to read, and as JSON Lines that another home can take in."""
