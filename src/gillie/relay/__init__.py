"""The meeting point of devices, deployed by itself. It keeps letters that it cannot read.

Its process is to stay small, so nothing here imports pydantic, an HTTP client unless a key is lent, or
psycopg unless it is given a database.
"""
