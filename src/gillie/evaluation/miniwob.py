"""MiniWoB++ as tasks for the agent's browser. Its pages, from the `miniwob` package, judge themselves."""

import asyncio
import contextlib
import json
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler
from importlib.util import find_spec
from pathlib import Path

from gillie.app import App
from gillie.core.errors import GillieError
from gillie.evaluation.site import listening
from gillie.evaluation.task import SITE, Task

GROUP = "miniwob"
STEPS = 20
REQUEST = f"Open {SITE}/miniwob/task in the browser. Do what the page asks, until it says that it is over."

# One seeded episode, with no clock and no score board. The page reports its reward, before any time penalty.
_EPISODE = """<style>#reward-display, #click-canvas, #sync-task-cover { display: none !important }</style>
<script>addEventListener("load", () => setTimeout(() => {
  const end = core.endEpisode;
  core.endEpisode = (reward, ...rest) => {
    navigator.sendBeacon("/reward", JSON.stringify(reward));
    end(reward, ...rest);
    document.body.textContent = "The task is over.";
  };
  core.EPISODE_MAX_TIME = 86400000;
  Math.seedrandom(%d);
  core.startEpisodeReal();
}))</script>"""


def tasks(seed: int = 1) -> list[Task]:
    spec = find_spec("miniwob")
    if not (spec and spec.origin):
        raise GillieError("MiniWoB++ is not installed: run `pip install miniwob`, beside Gillie.")
    folder = Path(spec.origin).parent / "html"
    return [_Episode(folder, page.stem, seed).task() for page in sorted(folder.glob("miniwob/*.html"))]


class _Episode:
    def __init__(self, folder: Path, name: str, seed: int) -> None:
        self._folder, self._name, self._seed = folder, name, seed
        self._rewards: list[float] = []

    def task(self) -> Task:
        return Task(
            f"{GROUP}/{self._name}",
            REQUEST,
            sites=(SITE,),
            settings={"GILLIE_LIMITS_STEPS": str(STEPS)},
            calls=2,  # to open the page, and a gesture
            server=self._serving,
            inspect=self._fault,
        )

    async def _fault(self, app: App) -> str:
        """The first end counts, so opening the page again is no second try. Only the whole reward passes."""
        if not self._rewards:
            await asyncio.sleep(0.5)  # its report may be on the way
        if not self._rewards:
            return "the page's task was not finished"
        return "" if self._rewards[0] >= 1 else f"the page's reward was {self._rewards[0]:.2g}"

    @contextlib.contextmanager
    def _serving(self) -> Iterator[str]:
        rewards = self._rewards = []
        page = (self._folder / "miniwob" / f"{self._name}.html").read_bytes() + (
            _EPISODE % self._seed
        ).encode()

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self) -> None:
                if self.path != "/miniwob/task":
                    return super().do_GET()
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write(page)
                return None

            def do_POST(self) -> None:
                rewards.append(float(json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
                self.send_response(204)
                self.end_headers()

            def log_message(self, *_: object) -> None:
                pass

        with listening(partial(Handler, directory=str(self._folder))) as address:
            yield address
