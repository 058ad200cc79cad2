"""The routes behind the Library's view of the workspace."""

from gillie.server.routing import Routes

routes = Routes()
