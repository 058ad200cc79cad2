"""Gillie for many people: the same kernel, with PostgreSQL to keep homes and Temporal to wake them.

It needs the extra `hosted`, and nothing else imports it.
"""
