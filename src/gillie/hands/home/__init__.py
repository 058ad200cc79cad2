"""The owner's house, through Home Assistant: its entities, its cameras, and its changes as events."""
