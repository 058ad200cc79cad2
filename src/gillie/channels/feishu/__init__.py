"""Feishu and Lark, through the Open Platform and its long connection."""
