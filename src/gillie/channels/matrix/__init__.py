"""Matrix, through the client-server API. Rooms with end-to-end encryption cannot be read."""
