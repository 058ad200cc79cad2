import keyring
import pytest
from keyring.backend import KeyringBackend

from gillie.cli.encrypting import decrypt, encrypt
from gillie.home.files import files_with
from gillie.home.folder import Home
from gillie.home.keys import Keys, Locked
from gillie.journal.store import Journal
from tests.support.product import scratch_environment


class InMemory(KeyringBackend):
    priority = 0  # so that the library never chooses it by itself

    def __init__(self):
        self.entries = {}

    def get_password(self, service, username):
        return self.entries.get(username)

    def set_password(self, service, username, password):
        self.entries[username] = password

    def delete_password(self, service, username):
        del self.entries[username]


@pytest.fixture
def ring():
    usual, ring = keyring.get_keyring(), InMemory()
    keyring.set_keyring(ring)
    yield ring.entries
    keyring.set_keyring(usual)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Opens it afresh, as another process would."""
    environment = scratch_environment(tmp_path)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return lambda **more: Home.open(environment | more)


async def test_with_a_keyring_the_key_is_not_in_the_home_and_the_recovery_key_stands_in(ring, home):
    await encrypt()
    [key] = ring.values()
    assert key == Keys(home()).show()
    assert not list(files_with(home().root, [key]))
    Journal(home()).close()
    ring.clear()
    with pytest.raises(Locked, match="unlock it, or set GILLIE_RECOVERY_KEY"):
        Journal(home())
    Journal(home(GILLIE_RECOVERY_KEY=key)).close()


async def test_a_passphrase_takes_the_key_out_of_the_keyring_and_decrypting_puts_it_back(
    ring, home, monkeypatch
):
    key = Keys(home()).show()
    monkeypatch.setenv("GILLIE_PASSPHRASE", "caf\u00e9 au lait")
    await encrypt()
    assert not ring
    assert Keys(home(GILLIE_PASSPHRASE="cafe\u0301 au lait")).show() == key
    await decrypt()
    assert list(ring.values()) == [key] == [Keys(home()).show()]
