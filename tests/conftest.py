import os

import pytest

from tests.support.product import Gillie
from tests.support.scripted import Scripted

# No test may look for the developer's own model servers, or write to their keyring.
os.environ["GILLIE_LOCAL_SERVERS"] = ""
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"

pytest_plugins = ["tests.support.suite"]


@pytest.fixture
def model():
    scripted = Scripted()
    yield scripted
    scripted.close()


@pytest.fixture
def gillie(tmp_path, model):
    """The `gillie` command in a scratch home, with the scripted model."""
    product = Gillie(tmp_path, model.url)
    yield product
    product.close()
