"""The tools with which Gillie works on files, runs commands and reads the web."""
