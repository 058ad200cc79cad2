import pytest

from gillie.desk import home as desk
from tests.support.home.cable import Cable
from tests.support.home.real import Real
from tests.support.home.standin import StandIn
from tests.support.scripted import call


class House:
    """A Gillie that is connected to a server."""

    def __init__(self, kernel, server):
        self.kernel, self.server, self.cable, self._asked = kernel, server, Cable(server.port), 0

    def state(self, entity):
        return self.server.read(entity)["state"]

    async def use(self, tool, **arguments):
        """In a new conversation, so that nothing of an earlier call counts."""
        self._asked += 1
        self.kernel.model.otherwise = lambda request: "Done."
        return await self.kernel.ask("Go", call(tool, **arguments), conversation=f"c{self._asked}")

    async def act(self, entities, action, /, **data):
        return await self.use("home_act", entities=entities.split(), action=action, data=data)

    async def allow(self, entities, action, **data):
        """The outcome, after a yes."""
        asked = await self.act(entities, action, **data)
        assert asked["status"] == "waiting", self.receipt.text
        await self.kernel.answer(asked)
        return self.receipt.outcome

    @property
    def receipt(self):
        return self.kernel.events("call.receipt")[-1].payload

    @property
    def request(self):
        return self.kernel.events("approval.asked")[-1].payload


async def connected(kernel, server):
    house = House(kernel, server)
    kernel.set(mode="hands-off")
    await desk.connect(kernel.app, house.cable.url, server.token)
    return house


@pytest.fixture
def standin():
    server = StandIn()
    yield server
    server.close()


@pytest.fixture
def real(tmp_path):
    server = Real(tmp_path / "home-assistant")
    yield server
    server.close()


@pytest.fixture(params=["standin", pytest.param("real", marks=[pytest.mark.alone, pytest.mark.timeout(300)])])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def house(kernel, server):
    """With the stand-in and, in the slow suites, with the real Home Assistant."""
    house = await connected(kernel, server)
    yield house
    house.cable.close()


@pytest.fixture
async def faulty(kernel, standin):
    """With the stand-in alone, whose devices can misbehave."""
    house = await connected(kernel, standin)
    yield house
    house.cable.close()
