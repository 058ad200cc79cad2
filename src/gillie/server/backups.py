"""Routes for backups and encryption at rest."""

from gillie.server.routing import Routes

routes = Routes()
