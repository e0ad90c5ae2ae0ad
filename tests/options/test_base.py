from datetime import UTC, date, datetime
from enum import auto
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

from graphsec.errors import OptionError
from graphsec.options.base import Choice, Coordinates, Identifier, Options, PositiveInt, Range


class Method(Choice):
    FAST = auto()
    EXACT = auto()


class ExampleOptions(Options):
    limit: PositiveInt = 10
    rate: Annotated[float, Range(greater_than=0, less_than=1)] | None = None
    method: Method = Method.FAST
    accounts: tuple[Identifier, ...] = ()
    since: datetime | None = None
    near: Coordinates | None = None
    path: Path | None = None
    columns: dict[str, str] | None = None
    force: bool = False


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("limit", np.int64(3), 3),
        ("rate", np.float32(0.5), 0.5),
        ("rate", None, None),
        ("method", "exact", Method.EXACT),
        ("accounts", "ann", ("ann",)),
        ("accounts", ["ann", 7], ("ann", "7")),
        ("since", "2024-03-01T02:00+02:00", datetime(2024, 3, 1, tzinfo=UTC)),
        ("since", date(2024, 3, 1), datetime(2024, 3, 1, tzinfo=UTC)),
        ("near", [51, -0.1], (51.0, -0.1)),
        ("path", "a.csv", Path("a.csv")),
        ("columns", {"text": "body"}, {"text": "body"}),
        ("force", np.True_, True),
    ],
)
def test_values_are_converted_to_the_declared_type(name, value, expected):
    parsed = getattr(ExampleOptions.parse(**{name: value}), name)
    assert (parsed, type(parsed)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("limit", 0, "`limit` must be at least 1, got 0."),
        ("limit", "5", "`limit` must be an integer, got '5'."),
        ("limit", True, "`limit` must be an integer, got True."),
        ("limit", None, "`limit` must be an integer, got None."),
        ("rate", 1, "`rate` must be less than 1, got 1.0."),
        ("rate", float("nan"), "`rate` must be a finite number, got nan."),
        ("method", "slow", "`method` must be one of fast, exact, got 'slow'."),
        ("accounts", [1.5], "`accounts` must be a string, got 1.5."),
        ("near", (91, 0), "`near` must be at most 90, got 91.0."),
        ("near", "51,0", "`near` must be a sequence of 2 values, got '51,0'."),
        ("columns", ["text"], "`columns` must be a mapping, got ['text']."),
        ("force", "no", "`force` must be True or False, got 'no'."),
    ],
)
def test_invalid_values_name_the_option_and_the_value(name, value, message):
    with pytest.raises(OptionError) as exc_info:
        ExampleOptions.parse(**{name: value})
    assert str(exc_info.value) == message


def test_unknown_option_suggests_the_closest_name():
    with pytest.raises(TypeError, match="did you mean `limit`"):
        ExampleOptions.parse(limt=3)
