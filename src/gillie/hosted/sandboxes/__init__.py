"""`gillie host sandboxes`: a `gillie hands` for each home, started when it is needed.

This service has no model key, no master key and no database. Its folder holds the workspaces.
"""
