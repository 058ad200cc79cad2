"""The home: one private folder, its settings, and safe ways to write and lock its files."""
