"""The daemon: HTTP, sign-in, AG-UI and the app."""
