"""Check that a saved model has the file names and keys of the released format.

`saved_format.json` lists what the released code wrote for each model. A difference means that
users' saved models no longer load, so fix the code and not that file.
"""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
from safetensors import safe_open

RELEASED_FORMATS = Path(__file__).with_suffix(".json")


def assert_released_format(directory, task, model_name):
    expected = json.loads(RELEASED_FORMATS.read_text())[f"{task.items}/{model_name}"]
    assert describe_format(directory) == expected


def describe_format(directory):
    """Map each file to its keys. The index of an ensemble member or of a category becomes N."""
    description = {}
    for path in sorted(directory.rglob("*.*")):
        if path.parent.name == "encoder" and path.name != "head.safetensors":
            continue  # transformers defines the format of these files
        name = re.sub(r"^\d+/", "N/", path.relative_to(directory).as_posix())
        keys = {re.sub(r"^\d+\.", "N.", key) for key in _read_keys(path)}
        description[name] = " ".join(sorted(keys))
    return description


def _read_keys(path):
    if path.name == "model.json":
        manifest = json.loads(path.read_text())
        return [*manifest, *(f"settings.{key}" for key in manifest["settings"])]
    match path.suffix:
        case ".npz":
            with np.load(path) as arrays:
                return arrays.files
        case ".safetensors":
            with safe_open(path, "numpy") as tensors:
                return tensors.keys()
        case ".parquet":
            return pl.read_parquet_schema(path)
    return []
