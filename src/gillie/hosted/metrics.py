"""What a worker tells Prometheus. No label names a home."""

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from gillie.core.errors import GillieError

OPEN = Gauge("gillie_worker_open_homes", "Homes that this worker has open.")
SHIFTS = Counter("gillie_worker_shifts", "Times that a home was woken, by how that ended.", ["result"])
SECONDS = Histogram("gillie_worker_shift_seconds", "How long a home stayed open.")
OPENED = Counter("gillie_worker_opened", "Journals opened, by where the copy came from.", ["source"])
COMMITS = Counter("gillie_worker_commits", "Changes committed to PostgreSQL.")
DOLLARS = Counter("gillie_worker_dollars", "What model calls have cost.")


def serve(address: str) -> None:
    host, _, port = address.rpartition(":")
    try:
        start_http_server(int(port), host or "127.0.0.1")
    except (ValueError, OverflowError, OSError) as error:
        raise GillieError(
            f"Metrics cannot be served at {address} ({error}): give a free HOST:PORT."
        ) from None
