import pytest

from tests.support.voice import local_voice, studio  # noqa: F401


@pytest.fixture
async def hosted(kernel, studio):  # noqa: F811
    """A kernel whose provider hears, speaks and draws."""
    kernel.env |= studio.environment
    await kernel.restart()
    return kernel
