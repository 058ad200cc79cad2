"""Taking in an export of Gillie's own, whose events keep their ids, authors and chains."""
