"""What a gateway tells Prometheus. No label names a home or a person."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from gillie.hosted.postgres import Postgres

_WAITING = "FROM hosted.orders WHERE answer IS NULL"
_GAUGES = {
    "homes": ("Homes.", "count(*) FROM hosted.homes"),
    "awake_homes": ("Homes that a worker has open.", "count(*) FROM hosted.homes WHERE busy"),
    "people": ("People.", "count(*) FROM hosted.people"),
    "waiting_orders": ("Requests that no worker has answered.", f"count(*) {_WAITING}"),
    "oldest_order_seconds": (
        "The age of the oldest of those.",
        f"extract(epoch FROM now() - min(made)) {_WAITING}",
    ),
    "waiting_causes": ("Mails and webhooks that wait.", "count(*) FROM hosted.causes WHERE body IS NOT NULL"),
    "failing_mailboxes": ("Roles whose mail is not read.", "count(*) FROM hosted.roles WHERE trouble != ''"),
}


class Metrics:
    def __init__(self, database: Postgres) -> None:
        self._database, self._registry = database, (own := CollectorRegistry())
        ProcessCollector(registry=own)
        self._requests = Counter("gillie_gateway_requests", "Requests.", ["route", "status"], registry=own)
        self._seconds = Histogram("gillie_gateway_request_seconds", "Until an answer began.", registry=own)
        self._gauges = {
            query: Gauge(f"gillie_{name}", about, registry=own) for name, (about, query) in _GAUGES.items()
        }

    def count(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.observe(seconds)

    def text(self) -> bytes:
        for query, gauge in self._gauges.items():
            gauge.set(float(self._database.value(f"SELECT {query}") or 0))
        return generate_latest(self._registry)
