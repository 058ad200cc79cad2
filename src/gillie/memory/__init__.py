"""What Gillie knows of its owner: lines in Markdown notes, and all past messages."""
