import pytest

from tests.support.product import Gillie
from tests.support.scripted import Scripted


@pytest.fixture
def daemon(gillie):
    return gillie.serve()


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    """One daemon for tests that change nothing."""
    model = Scripted()
    gillie = Gillie(tmp_path_factory.mktemp("idle"), model.url)
    gillie.env["GILLIE_SERVER_NAMES"] = "den.example"
    yield gillie.serve()
    gillie.close()
    model.close()
