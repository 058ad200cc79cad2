"""Telegram, through the Bot API with long polling."""
