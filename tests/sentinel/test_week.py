import shutil

import pytest

from tests.support.week import live

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")


async def test_questions_do_not_grow_from_day_to_day(tmp_path):
    first, second, third = (rules.total() for rules, _ in await live(tmp_path, "hands-off", days=3))
    assert 0 < third <= second <= first


async def test_they_would_if_untrusted_content_stayed_in_the_prompt(tmp_path):
    first, second = await live(tmp_path, "hands-off", days=2, limits__quiet_minutes=100_000)
    assert second[0] - first[0] == {"labels:untrusted-change": 1}
