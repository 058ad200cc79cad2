import pytest

from gillie.core.arguments import Parameters
from gillie.core.errors import ToolError


def sample(context, title: str, count: int = 1, urgent: bool = False, tags: list[str] | None = None):
    pass


DEFAULTS = {"title": "t", "count": 1, "urgent": False, "tags": None}


def test_the_schema_is_short():
    assert Parameters(sample).schema == {
        "type": "object",
        "properties": {
            "title": {"type": "string"},
            "count": {"type": "integer"},
            "urgent": {"type": "boolean"},
            "tags": {"type": "array", "items": {"type": "string"}},
        },
        "required": ["title"],
    }


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ({"count": "5", "urgent": "true", "tags": '["a"]'}, {"count": 5, "urgent": True, "tags": ["a"]}),
        ({"count": 5.0, "urgent": "False"}, {"count": 5}),
        ({"tags": "a"}, {"tags": ["a"]}),
        ({"title": 42}, {"title": "42"}),
        ({"title": '["a"]'}, {"title": '["a"]'}),
        ({"count": None}, {}),
        ({"confirmed": True}, {}),
    ],
)
def test_values_are_converted_by_the_schema(given, read):
    assert Parameters(sample).read({"title": "t"} | given) == DEFAULTS | read


@pytest.mark.parametrize(("given", "named"), [({}, "title"), ({"title": "t", "count": "many"}, "count")])
def test_what_cannot_be_converted_is_named(given, named):
    with pytest.raises(ToolError, match=f"{named}: .* It takes: title, count, urgent, tags"):
        Parameters(sample).read(given)
