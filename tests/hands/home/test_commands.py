import contextlib

import apsw
import pytest

from gillie.routines.quiet import MARKER
from tests.support.product import eventually


def follows(gillie):
    with contextlib.closing(
        apsw.Connection(str(gillie.home / "journal.db"), apsw.SQLITE_OPEN_READONLY)
    ) as db:
        db.set_busy_timeout(30_000)
        return db.execute("SELECT 1 FROM home_states").fetchall()


@pytest.mark.timeout(300)
def test_from_connecting_to_a_routine_in_the_daemon(gillie, model, server, tmp_path):
    url = f"127.0.0.1:{server.port}"
    assert "refused the token" in gillie.run("home", "connect", url, stdin="wrong").stderr
    assert gillie.json("home", "connect", url, stdin=server.token + "\n")["entities"] > 20
    assert server.token not in (gillie.home / "config.toml").read_text()
    listed = gillie.run("home", "list", "lock", "front").stdout
    assert " ".join(listed.split()) == "lock.front_door Front Door locked always asks"
    assert "brightness_pct=" in gillie.run("home", "show", "Bed Light").stdout
    assert gillie.json("home", "guard", "light.ceiling_lights")["marked"]
    gillie.json("home", "camera", "camera.demo_camera", tmp_path / "now.jpg")
    assert (tmp_path / "now.jpg").read_bytes().startswith(b"\xff\xd8")

    asked = gillie.json(
        "home", "do", "set_temperature", "climate.heatpump", "--data", "temperature=19", status=3
    )
    assert gillie.json("approve", asked["approvals"][0]["id"])["receipts"][0]["outcome"] == "verified"
    assert server.read("climate.heatpump")["attributes"]["temperature"] == 19

    daemon, model.otherwise = gillie.serve(), lambda request: MARKER
    words = {"when": "home light.bed_light becomes on", "instructions": "Say good morning."}
    name = daemon.http.post("/api/routines", json=words).raise_for_status().json()["id"]
    eventually(lambda: follows(gillie), 60)
    assert (model.requests, daemon.get(f"/api/routines/{name}")["watch"]["fault"]) == ([], "")
    server.call("light.bed_light", "turn_on")
    eventually(lambda: "Bed Light" in str(model.requests), 60)

    assert daemon.get("/api/home/entities/light.bed_light")["area"] == "Bedroom"
    assert daemon.http.get("/api/home/entities/light.none").status_code == 404
    assert gillie.json("home", "disconnect")["state"] == "off"
    assert daemon.http.get("/api/home/entities").status_code == 400
