import keyring
import pytest
from keyring.backend import KeyringBackend

from gillie.core.errors import GillieError
from gillie.home.folder import Home
from gillie.sentinel.proxy import environment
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


def test_one_of_a_newer_format_is_not_called_damaged(home):
    Vault(home).set("ONE", "value")
    home.vault.write_text(home.vault.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(GillieError, match="written by a newer Gillie"):
        Vault(home).get("ONE")


@pytest.mark.parametrize(("name", "value"), [("has space", "v"), ("", "v"), ("OK", ""), ("OK", "v" * 20_001)])
def test_a_bad_name_or_value_is_refused(home, name, value):
    with pytest.raises(GillieError):
        Vault(home).set(name, value)
    assert not home.vault.exists()


def test_only_a_lent_secret_has_a_stand_in_and_it_lasts(home):
    vault = Vault(home)
    vault.set("KEPT", "planted", "a.test")
    vault.set("LENT", "planted", "a.test", lent=True)
    first = vault.stand_ins()
    assert (list(first), first["LENT"].host) == (["LENT"], "a.test")
    assert first["LENT"].token.startswith("gillie-stand-in-for-LENT-")
    vault.set("LENT", "changed", "a.test", lent=True)
    vault.delete("KEPT")
    assert Vault(home).stand_ins() == first
    vault.set("LENT", "a provider's key", "a.test")
    assert vault.stand_ins() == {}
    vault.set("LENT", "planted", "a.test", lent=True)
    assert vault.stand_ins() != first  # the same value, so the token is not made from it


@pytest.mark.parametrize(
    "name", ["PATH", "LD_PRELOAD", "https_proxy", "BASH_ENV", "PYTHONSTARTUP", "GIT_SSH_COMMAND", "a.b"]
)
def test_a_name_that_steers_commands_cannot_be_lent(home, name):
    with pytest.raises(GillieError, match="MY_TOKEN"):
        Vault(home).set(name, "value", "a.test", lent=True)
    Vault(home).set("GIT_TOKEN", "value", "a.test", lent=True)


def test_no_variable_of_the_proxy_can_be_lent(home):
    for name in environment(1, "certificate"):
        with pytest.raises(GillieError, match="changes how commands run"):
            Vault(home).set(name, "value", "a.test", lent=True)


@pytest.mark.parametrize(
    ("pasted", "host"),
    [
        (" API.Example.com. ", "api.example.com"),
        ("https://ann@example.com/v1?a=https://b", "example.com"),
        ("example.com/v1", "example.com"),
        ("https://example.com:443/", "example.com:443"),
        ("nas.local:8080", "nas.local:8080"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("::1", "[::1]"),
        ("http://[::1]:8080", "[::1]:8080"),
    ],
)
def test_a_host_is_read_from_what_people_paste(home, pasted, host):
    Vault(home).set("KEY", "value", pasted, lent=True)
    assert Vault(home).stand_ins()["KEY"].host == host


@pytest.mark.parametrize(
    "host", ["", "*.example.com", "a b", "a.test,b.test", "a.test:99999", "ftp://a.test"]
)
def test_a_lent_secret_needs_one_host(home, host):
    with pytest.raises(GillieError, match="the one host"):
        Vault(home).set("KEY", "value", host, lent=True)
