"""Real PostgreSQL and Temporal, each started once in a process that needs it."""

import contextlib

import pytest

from scripts.engines import Missing, Postgres, Temporal


def _running(make):
    try:
        server = make()
    except Missing as error:
        pytest.skip(str(error))
    with contextlib.closing(server):
        yield server.start()


@pytest.fixture(scope="session")
def postgres():
    """A test that stops it must start it again, whatever happens."""
    yield from _running(Postgres)


@pytest.fixture(scope="session")
def temporal(tmp_path_factory):
    yield from _running(lambda: Temporal(tmp_path_factory.mktemp("temporal")))
