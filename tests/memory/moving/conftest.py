from pathlib import Path

import pytest

from gillie.desk import memory, moving
from gillie.journal.chain import verify
from tests.support.kernel import Kernel
from tests.support.memory import Notes


class Home(Notes):
    @property
    def app(self):
        return self.kernel.app

    def bring_in(self, kind, path, preview=False, on_progress=lambda share: None):
        return moving.bring_in(self.app, kind, path, on_progress, preview=preview)

    def export(self, path, on_progress=lambda share: None):
        return moving.export(self.app, path, on_progress)

    def take_from(self, other, path):
        return self.bring_in("gillie", Path(other.export(path)["path"]))

    def messages(self):
        return [event.payload for event in self.kernel.events("message.imported") if event.payload]

    def said(self):
        return [message.text for message in self.messages()]

    async def found(self, query):
        return await memory.search(self.app, query, 10)

    def forget(self, name="", conversation=""):
        return memory.forget(self.app, name, conversation)

    def verifies(self):
        return verify(self.app.journal.db).fault == ""


@pytest.fixture
def home(kernel):
    return Home(kernel)


@pytest.fixture
async def other(tmp_path, model):
    second = Kernel(tmp_path.resolve() / "other", model)
    yield Home(second)
    await second.close()
