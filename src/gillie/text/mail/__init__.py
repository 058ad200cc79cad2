"""Mail as text: reading messages and addresses, and writing headers."""
