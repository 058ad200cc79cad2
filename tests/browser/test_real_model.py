import pytest
from playwright.sync_api import expect

from tests.support.llama import small_model  # noqa: F401

TURN_MS = 600_000


@pytest.mark.alone
@pytest.mark.timeout(3600)
def test_the_embedded_model_reads_writes_and_asks_before_deleting(visit, gillie, small_model):  # noqa: F811
    del gillie.env["GILLIE_BASE_URL"]
    gillie.env |= small_model
    (gillie.workspace / "choir.txt").write_text(
        "Choir practice is on Thursday at 19:40, in the village hall.\n"
    )
    (old := gillie.workspace / "old-plan.txt").write_text("Meet on Mondays.\n")
    app = visit(gillie.serve()).sign_in()

    def ask(text, until):
        app.say(text)
        app.is_("working")
        expect(app.page.locator(".bar .face")).to_have_attribute("data-mood", until, timeout=TURN_MS)

    ask("Read choir.txt. At what time is practice?", until="idle")
    expect(app.call("choir.txt").first.locator(".state")).to_have_text("Done")
    expect(app.transcript.locator(".reply").last).to_contain_text(":40")

    ask("Write a file bring.txt that says: music, pencil, flask", until="idle")
    expect(app.call("bring.txt").first.locator(".state")).to_have_text("Verified")
    assert "flask" in (gillie.workspace / "bring.txt").read_text()

    ask("Delete old-plan.txt", until="waiting")
    expect(app.approval).to_contain_text("Deletesold-plan.txt")
    assert old.exists()
    app.press("Allow once")
    expect(app.call("old-plan.txt").first.locator(".state")).to_have_text("Verified")
    assert not old.exists()
