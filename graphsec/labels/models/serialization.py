"""Save nested dataclasses of arrays as `.npz` files, without using pickle.

An array's key is its dotted path of field names, such as `.root.idf`. A field that is declared
with `field(metadata={"stored_key": ...})` is stored under that key instead of its name.
"""

from collections.abc import Iterator, Mapping
from dataclasses import Field, fields, is_dataclass
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np


def save_arrays(instance: Any, path: Path) -> None:
    np.savez_compressed(path, allow_pickle=False, **dict(_iter_arrays(instance, "")))


def load_arrays[T](dataclass_type: type[T], path: Path) -> T:
    with np.load(path) as arrays:
        return _build_instance(dataclass_type, arrays, "")


def _iter_arrays(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if not is_dataclass(value):
        yield key, value
        return
    for field in fields(value):
        yield from _iter_arrays(getattr(value, field.name), _extend_key(key, field))


def _build_instance(value_type: Any, arrays: Mapping[str, np.ndarray], key: str) -> Any:
    if value_type is np.ndarray:
        return arrays[key]
    field_types = get_type_hints(value_type)
    values = {
        field.name: _build_instance(field_types[field.name], arrays, _extend_key(key, field))
        for field in fields(value_type)
    }
    return value_type(**values)


def _extend_key(key: str, field: Field[Any]) -> str:
    return f"{key}.{field.metadata.get('stored_key', field.name)}"
