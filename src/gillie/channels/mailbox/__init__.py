"""A mailbox of Gillie's own, over IMAP and SMTP."""
