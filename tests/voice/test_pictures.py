import pytest
from PIL import Image

from gillie.core.errors import GillieError
from gillie.desk import face
from tests.support.kernel import outcomes
from tests.support.scripted import call
from tests.support.voice import picture


def draw(path="art/loch.png", prompt="A loch at dawn"):
    return call("draw_picture", prompt=prompt, path=path)


async def test_the_tool_is_there_only_with_a_model(kernel):
    assert "draw_picture" not in kernel.app.sentinel.tools
    kernel.set(models__images="custom:painter")
    assert "draw_picture" in kernel.app.sentinel.tools


async def test_a_picture_is_saved_verified_billed_and_undone(hosted, studio):
    hosted.set(models__prices={"custom:painter": {"picture": 0.04}})
    outcome = await hosted.ask("Draw a loch", [draw(), draw("loch.jpg")], "Here.")
    assert outcomes(outcome) == [("draw_picture", "verified")] * 2
    assert (hosted.workspace / "art/loch.png").read_bytes() == studio.picture
    with Image.open(hosted.workspace / "loch.jpg") as saved:
        assert (saved.format, saved.size) == ("JPEG", (64, 48))
    card = hosted.events("call.receipt")[0].payload.card
    assert card == {"kind": "picture", "path": "art/loch.png", "alt": "A loch at dawn"}
    bills = [(e.run, e.payload.cost) for e in hosted.events("model.called") if e.payload.role == "images"]
    assert bills == [(outcome["run"], 0.04)] * 2
    await hosted.app.undo.reverse(outcome["run"])
    assert not (hosted.workspace / "art/loch.png").exists()


async def test_nothing_is_drawn_before_a_yes_or_for_a_bad_call(hosted, studio):
    mine = hosted.put("mine.png", "mine")
    bad = [draw("mine.png"), draw(str(hosted.outside / "a.png")), draw("a.svg"), draw(prompt=" ")]
    assert outcomes(await hosted.ask("Draw", bad, "No.")) == [("draw_picture", "failed")] * 4
    hosted.set(mode="cautious")
    waiting = await hosted.ask("Draw", draw(), "Here.")
    assert waiting["approvals"][0]["summary"] == "Draw art/loch.png with custom:painter"
    assert (studio.seen, mine.read_text()) == ([], "mine")
    assert outcomes(await hosted.answer(waiting)) == [("draw_picture", "verified")]


async def test_a_damaged_picture_and_a_route_leave_no_file(hosted, studio):
    studio.picture = picture()[:60]
    assert outcomes(await hosted.ask("Draw", draw(), "No.")) == [("draw_picture", "failed")]
    hosted.set(models__routes={"private": ["custom:scripted"]})
    hosted.put("diary.txt")
    outcome = await hosted.ask("Draw my diary", call("read_file", path="diary.txt"), draw(), "No.")
    assert outcomes(outcome)[-1] == ("draw_picture", "failed")
    assert "may not see private content" in hosted.seen("tool")[-1]
    assert (len(studio.seen), (hosted.workspace / "art").exists()) == (1, False)


async def test_a_face_is_chosen_drawn_and_given_up(hosted, studio):
    app, exif = hosted.app, Image.Exif()
    exif[0x010F] = "a camera's name"
    await face.choose(app, picture("JPEG", (900, 600), exif=exif))
    chosen = face.place(app).read_bytes()
    with Image.open(face.place(app)) as saved:
        assert (saved.format, saved.size, b"camera" in chosen) == ("PNG", (256, 256), False)
    for bad in (b"<svg onload='x'/>", picture()[:60], bytes(face.LARGEST + 1)):
        with pytest.raises(GillieError, match="choose a"):
            await face.choose(app, bad)
    assert face.place(app).read_bytes() == chosen
    studio.picture = picture(colour="red")
    await face.draw(app, "An otter")
    assert studio.sent("images/generations")[0]["prompt"].endswith("An otter")
    with Image.open(face.place(app)) as saved:
        assert saved.getpixel((9, 9)) == (255, 0, 0)
    face.reset(app)
    assert face.version(app) == ""
