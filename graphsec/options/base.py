"""The base class of options, and the conversion of a caller's values to the declared types."""

import difflib
import math
import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime
from enum import StrEnum
from pathlib import Path
from types import NoneType
from typing import (
    Annotated,
    Any,
    Self,
    TypeAliasType,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

from graphsec.errors import OptionError
from graphsec.schema.limits import MAX_LATITUDE, MAX_LONGITUDE


class Choice(StrEnum):
    """The base of an option's choices. A member prints as its value, in signatures too."""

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Range:
    """The bounds of a number, for use in `Annotated`. `min` and `max` are inclusive."""

    min: float = -math.inf
    max: float = math.inf
    greater_than: float = -math.inf
    less_than: float = math.inf

    def check_value(self, name: str, value: float) -> None:
        for is_valid, relation, bound in (
            (value >= self.min, "at least", self.min),
            (value <= self.max, "at most", self.max),
            (value > self.greater_than, "greater than", self.greater_than),
            (value < self.less_than, "less than", self.less_than),
        ):
            if not is_valid:
                raise OptionError(name, f"{relation} {bound:,}", value)


type PositiveInt = Annotated[int, Range(min=1)]
type Seed = Annotated[int, Range(min=0, max=2**32 - 1)]
type Identifier = Annotated[str, "an integer is accepted, and converted"]
type Coordinates = tuple[
    Annotated[float, Range(-MAX_LATITUDE, MAX_LATITUDE)],
    Annotated[float, Range(-MAX_LONGITUDE, MAX_LONGITUDE)],
]


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True)
class Options:
    """The base of a command's options. Subclasses are frozen, keyword-only dataclasses.

    Rules that involve several fields belong in `__post_init__`.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def parse(cls, **values: object) -> Self:
        """Convert and validate `values` with `parse_option`. Omitted fields keep their defaults."""
        annotations = get_type_hints(cls, include_extras=True)
        names = [field.name for field in fields(cls)]
        for name in values.keys() - names:
            closest = difflib.get_close_matches(name, names, n=1)
            hint = f"did you mean `{closest[0]}`?" if closest else "see the method's docstring."
            raise TypeError(f"Unexpected keyword argument {name!r}; {hint}")
        return cls(**{name: parse_option(name, values[name], annotations[name]) for name in values})


def parse_option(name: str, value: object, annotation: Any) -> Any:
    """Return `value` as the type `annotation`, or raise an `OptionError` that names `name`.

    NumPy scalars become Python numbers, a lone item becomes a one-item `tuple[T, ...]`, and an ISO
    string or a date becomes a `datetime`, in UTC unless it has an offset. A union takes the first
    of its types that accepts the value.
    """
    if annotation is Identifier and _is_number(value, numbers.Integral):
        return str(value)
    if isinstance(annotation, TypeAliasType):
        return parse_option(name, value, annotation.__value__)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        parsed = parse_option(name, value, arguments[0])
        if isinstance(arguments[1], Range):
            arguments[1].check_value(name, parsed)
        return parsed
    if origin is Union:
        return _parse_union(name, value, arguments)
    if origin is tuple:
        return _parse_tuple(name, value, arguments)
    if origin is dict:
        if not isinstance(value, Mapping):
            raise OptionError(name, "a mapping", value)
        return dict(parse_option(name, item, tuple[*arguments]) for item in value.items())  # type: ignore[valid-type]
    return value if annotation is Any else _parse_scalar(name, value, annotation)


def _parse_union(name: str, value: object, annotations: tuple[Any, ...]) -> Any:
    if value is None and NoneType in annotations:
        return None
    errors = []
    for annotation in annotations:
        try:
            return parse_option(name, value, annotation)
        except OptionError as error:
            errors.append(error)
    raise errors[0]


def _parse_tuple(name: str, value: object, annotations: tuple[Any, ...]) -> tuple[Any, ...]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if annotations[-1] is Ellipsis:
        annotations = annotations[:1] * len(items)
    if len(items) != len(annotations):
        raise OptionError(name, f"a sequence of {len(annotations)} values", value)
    return tuple(parse_option(name, *pair) for pair in zip(items, annotations, strict=True))


def _parse_scalar(name: str, value: Any, kind: type) -> Any:
    if issubclass(kind, StrEnum):
        if not isinstance(value, str) or value not in kind:
            raise OptionError(name, f"one of {', '.join(kind)}", value)
        return kind(value)
    if kind is datetime:
        return _parse_timestamp(name, value)
    if kind is Path:
        if not isinstance(value, str | os.PathLike):
            raise OptionError(name, "a path", value)
        return Path(value).expanduser()
    if kind is int:
        is_valid, expected = _is_number(value, numbers.Integral), "an integer"
    elif kind is float:
        is_valid = _is_number(value, numbers.Real) and math.isfinite(value)
        expected = "a finite number"
    elif kind is bool:
        # NumPy's Boolean is no subclass of `bool`, but has the same name.
        is_valid, expected = type(value).__name__ == "bool", "True or False"
    else:
        is_valid = isinstance(value, kind)
        expected = "a string" if kind is str else f"of type {kind.__name__}"
    if not is_valid:
        raise OptionError(name, expected, value)
    return kind(value) if kind in (int, float, bool, str) else value


def _parse_timestamp(name: str, value: object) -> datetime:
    expected = "a date such as 2024-03-31 or 2024-03-31T14:00"
    if not isinstance(value, str | date):
        raise OptionError(name, expected, value)
    try:
        timestamp = datetime.fromisoformat(str(value))
    except ValueError:
        raise OptionError(name, expected, value) from None
    return timestamp.astimezone(UTC) if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)


def _is_number(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)
