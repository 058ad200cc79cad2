"""The front door of a hosted Gillie: people, roles, their pages, and what the operator does to them."""
