"""Running commands behind a boundary that the operating system enforces."""
