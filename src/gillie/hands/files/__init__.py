"""Tools that list, search, read, write, move and delete files."""
