import keyring
import pytest
from keyring.backend import KeyringBackend

from gillie.core.errors import GillieError
from gillie.home.folder import Home
from gillie.sentinel.vault import Vault


class InMemory(KeyringBackend):
    priority = 0

    def __init__(self):
        self.entries = {}

    def get_password(self, service, username):
        return self.entries.get((service, username))

    def set_password(self, service, username, password):
        self.entries[service, username] = password


@pytest.fixture
def home(tmp_path):
    return Home.open({"GILLIE_HOME": str(tmp_path)})


def test_secrets_are_encrypted_and_other_processes_see_changes(home):
    first, second = Vault(home), Vault(home)
    first.set("ONE", "planted value", "Example.com")
    second.set("TWO", "另一个", "")
    assert first.all() == {"ONE": ("planted value", "example.com"), "TWO": ("另一个", "")}
    assert not any(b"planted" in file.read_bytes() for file in home.root.rglob("*") if file.is_file())
    first.delete("ONE")
    assert (second.get("ONE"), second.get("TWO")) == (None, "另一个")


def test_with_a_keyring_the_key_is_not_in_the_home(home):
    usual, ring = keyring.get_keyring(), InMemory()
    keyring.set_keyring(ring)
    try:
        Vault(home).set("ONE", "value")
        assert Vault(home).get("ONE") == "value"
        assert not (home.root / "vault.key").exists()
    finally:
        keyring.set_keyring(usual)
    sealed = home.vault.read_bytes()
    with pytest.raises(GillieError, match="unlock the system's keyring"):
        Vault(home).set("TWO", "value")
    assert home.vault.read_bytes() == sealed


def test_a_changed_file_does_not_open(home):
    Vault(home).set("ONE", "value")
    home.vault.write_text(home.vault.read_text().replace('"data": "', '"data": "00'))
    with pytest.raises(GillieError, match="cannot be opened"):
        Vault(home).get("ONE")


@pytest.mark.parametrize(("name", "value"), [("has space", "v"), ("", "v"), ("OK", ""), ("OK", "v" * 20_001)])
def test_a_bad_name_or_value_is_refused(home, name, value):
    with pytest.raises(GillieError):
        Vault(home).set(name, value)
    assert not home.vault.exists()
