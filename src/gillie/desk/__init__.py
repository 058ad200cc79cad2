"""What the owner can do and see, the same from the terminal, the app and the API."""
