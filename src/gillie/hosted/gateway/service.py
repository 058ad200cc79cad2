"""The parts of a gateway, put together. It keeps nothing that another gateway would need."""

from gillie.hosted.gateway.metrics import Metrics
from gillie.hosted.gateway.oidc import Provider
from gillie.hosted.gateway.options import Door, origin
from gillie.hosted.gateway.people import People
from gillie.hosted.gateway.roles import Roles
from gillie.hosted.homes import Homes
from gillie.hosted.postgres import Postgres

PATIENCE_SECONDS = 25  # less than a proxy usually waits


class Gateway:
    def __init__(self, database: Postgres, door: Door, listening_at: str) -> None:
        self.database, self.door, self.address = database, door, origin(door.address or listening_at)
        self.secure = self.address.startswith("https")
        self.homes = Homes(database, PATIENCE_SECONDS)
        self.people, self.roles, self.metrics = People(self.homes), Roles(self.homes), Metrics(database)
        callback = f"{self.address}/callback"
        self.provider = Provider(door.issuer, door.client_id, callback) if door.issuer else None
