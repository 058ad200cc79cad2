"""Routes for importing and exporting."""

from gillie.server.routing import Routes

routes = Routes()
