"""What a driver does: it plays the owner and a stranger at the service, and makes the service misbehave."""

from typing import NamedTuple


class Seen(NamedTuple):
    """A message of Gillie's, as a person has it."""

    id: str
    text: str
    buttons: tuple = ()  # whatever `press` needs of each
    file: bytes | None = None


class Peer:
    """`who` is "owner" or "stranger". Methods for a trait that the kind lacks are never called."""

    kind: str
    traits: object  # the adapter's
    values: dict  # for its form
    wrong: dict  # the same with a secret that is refused
    senders: dict  # each `who`, as `Incoming.sender`

    def __init__(self, request):
        """`request` is pytest's, for `getfixturevalue` and `addfinalizer`."""

    def write(self, text, who="owner", reply_to=None, quoted=""):
        """In their private chat with Gillie, which is opened if need be. `reply_to` is a `Seen`."""
        raise NotImplementedError

    def seen(self, who="owner"):
        """All that Gillie has sent there, oldest first."""
        raise NotImplementedError

    def attach(self, name, data, kind):
        """With `files`: the owner sends a picture, a file or a voice note."""
        raise NotImplementedError

    def press(self, seen, index):
        """With `buttons`."""
        raise NotImplementedError

    def open_group(self, who):
        """With `groups`: one that has both people in it, to which `who` invites Gillie."""
        raise NotImplementedError

    def write_in_group(self, text, who, addressed=False):
        raise NotImplementedError

    def seen_in_group(self):
        raise NotImplementedError

    def flood(self, after, seconds):
        """Take so many more messages of Gillie's, then refuse one and ask for a pause."""
        raise NotImplementedError

    def lose_answer(self):
        """Take Gillie's next message, and drop the connection in place of the answer."""
        raise NotImplementedError

    def hang(self, on):
        """While it is on, no poll is answered."""
        raise NotImplementedError

    def revoke(self):
        """Refuse the secret from now on."""
        raise NotImplementedError
