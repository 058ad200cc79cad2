from gillie.core.actions import Contact, Effect
from gillie.core.events import CallHeld, Receipt
from gillie.core.labels import NO_LABELS, PRIVATE
from gillie.desk import policy
from gillie.sentinel import recipients
from tests.support.scripted import call


def reached(kernel, site, labels=NO_LABELS, run="", secrets=()):
    contacts = (Contact(kind="fetch", site=site, secrets=secrets),)
    receipt = Receipt(call="c", tool="fetch", outcome="done", summary="", text="", contacts=contacts)
    return kernel.app.journal.append(receipt, labels, run=run, durable=False)


async def test_a_model_is_listed_with_the_labels_that_it_saw(kernel):
    kernel.put("diary")
    done = await kernel.ask("Read it", call("read_file", path="diary"), "Read.")
    [model] = policy.received(kernel.app)
    assert model | {"last": ""} == {
        "kind": "model",
        "name": "custom:scripted",
        "local": True,
        "requests": 2,
        "labels": {"private": 1},
        "secrets": [],
        "last": "",
        "runs": [done["run"]],
    }


async def test_sites_come_from_receipts_and_holds_and_survive_a_rebuild(kernel):
    reached(kernel, "https://a.test", PRIVATE, secrets=("KEY",))
    reached(kernel, "http://192.168.1.2")
    contacts = (Contact(kind="send", site="https://a.test"),)
    kernel.app.journal.append(CallHeld(call="c", effect=Effect(kind="fetch", target=""), contacts=contacts))
    found = policy.received(kernel.app)
    assert [(e["name"], e["local"], e["requests"], e["labels"], e["secrets"]) for e in found] == [
        ("https://a.test", False, 2, {"private": 1}, ["KEY"]),
        ("http://192.168.1.2", True, 1, {}, []),
    ]
    kernel.app.journal.rebuild(recipients.PROJECTION)
    assert policy.received(kernel.app) == found
    assert policy.received(kernel.app, 1) == found[:1]


async def test_a_site_takes_one_small_row_however_often_it_is_reached(kernel):
    for number in range(100):
        reached(kernel, "https://a.test", run=str(number))
    [row] = kernel.app.journal.db.run("SELECT * FROM recipients")
    assert len(str(row)) < 200
    assert "a.test" not in str(row)
    assert policy.received(kernel.app)[0]["runs"] == ["99", "98", "97", "96", "95"]
