"""The operator's commands for a role, as they are typed."""

import pytest

from tests.support.devices import homes_in
from tests.support.hosting import LONG
from tests.support.product import eventually


@pytest.mark.timeout(600)
def test_a_role_is_set_up_changed_and_given_hands(host, gillie, mailbox, tmp_path):
    host.worker()
    gillie.env |= host.variables

    def role(*arguments, **options):
        return gillie.json("host", "role", *arguments, timeout=LONG, **options)

    for name in ("ann", "bob"):
        assert gillie.json("host", "invite", name, "--no-home")["home"] is None
    made = role("add", "support", "Answer questions.", "--approver", "ann", "--webhook")
    assert role("approvers", "support", "bob")["approvers"] == ["bob"]
    assert "carl" in role("approvers", "support", "carl", status=1)["error"]
    assert role("instruct", "support", "Answer briefly.")["name"] == "support"
    assert role("webhook", "support", "--new-key")["key"] not in (made["key"], None, "")

    server = ("--imap", f"imap://127.0.0.1:{mailbox.server.port}", "--user", mailbox.user)
    box = ("mailbox", "support", "help@example.org", *server)
    assert "standard input" in role(*box, status=1)["error"]
    assert role(*box, stdin=mailbox.password)["mailbox"] == "help@example.org"
    assert not role("mailbox", "support", "--off")["mailbox"]

    with homes_in(tmp_path) as make:
        machine = make("mailroom", model=False)
        machine.json("device", "join", role("hands", "support")["code"], "--name", "mailroom")
        assert role("revoke", "support", "mailroom")["name"] == "mailroom"
        eventually(lambda: "no longer knows this device" in machine.run("device").stderr, LONG)
