"""Reaching Gillie through chat apps and the like. All lead to the main conversation.

A kind of channel is a folder with one `contract.Adapter`, and a line in `kinds.py`. It only translates.
Who is heard, what may leave, de-duplication, retries and health are the hub's, and the same for all.

Until a channel is set up, only `events` and `tables` are imported.
"""
