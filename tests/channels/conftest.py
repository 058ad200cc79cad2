import asyncio

import pytest

from gillie.channels import line as lines
from gillie.desk import channels as desk
from gillie.doctor.examine import examine
from gillie.server import rounds
from tests.channels.peers.plain import ChatPeer


class Talk:
    """A channel that is set up in the kernel's home, with the daemon's rounds that it needs."""

    def __init__(self, kernel, peer):
        self.kernel, self.peer, self.name, self._tasks = kernel, peer, peer.kind, []
        self.read = 0  # how many of Gillie's messages the owner has dealt with

    @property
    def app(self):
        return self.kernel.app

    async def add(self):
        self.code = (await desk.add(self.app, self.peer.kind, self.peer.values, notify=True))["code"]
        self.start()

    async def pair(self):
        self.peer.write(self.code)
        await self.hears("Paired")

    def start(self):
        async def tend():
            while True:
                self.app.work.tend()
                await self.app.outbox.deliver()
                await asyncio.sleep(0.05)

        self._tasks = [asyncio.create_task(each) for each in (rounds.channels_round(self.app), tend())]

    def also(self, work):
        """Another of the daemon's rounds, until it stops."""
        self._tasks.append(asyncio.create_task(work))

    async def stop(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not (value := condition()):
                await asyncio.sleep(0.04)
        return value

    async def hears(self, words):
        """The next message with these words, once Gillie has recorded all that it sent."""

        def found():
            if not self.app.journal.db.value("SELECT 1 FROM channel_queue WHERE state = 'waiting'"):
                return [
                    (n, each)
                    for n, each in enumerate(self.peer.seen())
                    if n >= self.read and words in each.text
                ]
            return None

        (number, seen), *_ = await self.until(found)
        self.read = number + 1
        return seen

    async def ask(self, text, *replies, hears):
        self.kernel.model.say(*replies)
        self.peer.write(text)
        return await self.hears(hears)

    async def catch_up(self):
        """Gillie has dealt with all that the owner wrote so far."""
        await self.ask("stop", hears="Nothing is running")

    def texts(self):
        return [each.text for each in self.peer.seen()]

    def said(self):
        return [each.payload.text for each in self.kernel.events("owner.message")]

    def view(self):
        return desk.listed(self.app)[0]

    async def doctor(self):
        [found] = await examine([each for each in self.app.probes() if each.check == f"channel {self.name}"])
        return found


@pytest.fixture
def peer(request):
    return getattr(request, "param", ChatPeer)(request)


@pytest.fixture
async def unpaired(kernel, peer, monkeypatch):
    for name, seconds in {
        "POLL_SECONDS": 1,
        "FIRST_PAUSE": 0.05,
        "LONGEST_PAUSE": 0.2,
        "LOOK_SECONDS": 0.1,
    }.items():
        monkeypatch.setattr(lines, name, seconds)
    kernel.set(outbox__desktop=False)
    talk = Talk(kernel, peer)
    yield talk
    await talk.stop()


@pytest.fixture
async def talk(unpaired):
    await unpaired.add()
    await unpaired.pair()
    return unpaired
