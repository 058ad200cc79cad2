"""The relay on PostgreSQL, as one of several instances. Only this package imports psycopg."""
