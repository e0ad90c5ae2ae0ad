"""Save and load trained models. Each is a directory with a manifest and the model's files."""

import json
import shutil
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from safetensors import SafetensorError

from graphsec.errors import InputError
from graphsec.labels.model_registry import get_model_class
from graphsec.labels.models.base import AnyModel, Settings
from graphsec.schema.tasks import Task
from graphsec.utils.files import write_atomically

FORMAT_VERSION = 1
MANIFEST_FILE = "model.json"
BACKUP_SUFFIX = ".replaced"  # of the previous model's directory, while it is being replaced
PRETRAINED_DIRECTORY = Path(__file__).parent / "pretrained"


@dataclass(frozen=True)
class Manifest:
    """The metadata of a trained model. The field names are the keys of `MANIFEST_FILE`.

    Attributes:
        name: The model's name in `model_registry`.
        settings: The arguments from which the model is constructed.
        threshold: The decision threshold, or None to predict the most probable class.
        version: A random identifier of the training run.
    """

    name: str
    settings: Settings
    threshold: float | None = None
    version: str = field(default_factory=lambda: uuid.uuid4().hex[:6])

    @property
    def identifier(self) -> str:
        """The identifier that is stored with each of the model's predictions."""
        return f"{self.name}-{self.version}"


@dataclass(frozen=True)
class TrainedModel:
    manifest: Manifest
    model: AnyModel


def get_model_directory(workspace: Path, task: Task) -> Path:
    """Return the directory in which training saves the task's model."""
    return workspace / "models" / task.name


def find_current_directory(workspace: Path, task: Task) -> Path | None:
    """Return the directory of the workspace's model, or else of the pretrained model, if any."""
    directory = get_model_directory(workspace, task)
    candidates = directory, directory.with_suffix(BACKUP_SUFFIX), PRETRAINED_DIRECTORY / task.name
    return next((path for path in candidates if (path / MANIFEST_FILE).is_file()), None)


def load_current_model(workspace: Path, task: Task) -> TrainedModel:
    """Load the task's current model, or raise an `InputError` if there is none."""
    directory = find_current_directory(workspace, task)
    if directory is None:
        raise InputError(f"No {task.name} model is trained yet; use `Graph.train` first.")
    manifest = read_manifest(directory, task)
    return TrainedModel(manifest, load_model(directory, task, manifest.name, manifest.settings))


def read_current_manifest(workspace: Path, task: Task) -> Manifest | None:
    """Return the manifest of the task's current model, or None if there is no model."""
    directory = find_current_directory(workspace, task)
    return read_manifest(directory, task) if directory else None


def read_manifest(directory: Path, task: Task) -> Manifest:
    """Return the manifest in `directory`, after checking that it is valid for `task`."""
    try:
        content: dict[str, Any] = json.loads((directory / MANIFEST_FILE).read_text("utf-8"))
        if (version := content.pop("format")) != FORMAT_VERSION:
            raise ValueError(f"its format is {version}, expected {FORMAT_VERSION}")
        settings: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in content.pop("settings").items()
        }
        manifest = Manifest(settings=Settings(**settings), **content)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise _create_read_error(directory, error) from error
    if manifest.settings.task != task.name:
        raise InputError(
            f"The model in {directory} is for {manifest.settings.task}, not {task.name}."
        )
    return manifest


def load_model(directory: Path, task: Task, name: str, settings: Settings) -> AnyModel:
    """Construct the model `name` from `settings`, and load its parameters from `directory`."""
    model = get_model_class(task, name)(settings)
    try:
        model.load(directory)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, SafetensorError) as error:
        raise _create_read_error(directory, error) from error
    return model


def save_model(trained: TrainedModel, directory: Path) -> None:
    """Replace the model in `directory`. The caller must hold the writer lock.

    A kill at any point leaves either the old or the new model. A rename cannot replace a non-empty
    directory, so the old model first moves to a backup directory, from which it still loads.
    """
    backup_directory = directory.with_suffix(BACKUP_SUFFIX)
    directory.parent.mkdir(parents=True, exist_ok=True)
    for stale_directory in directory.parent.glob(".graphsec-*"):  # from a killed `write_atomically`
        shutil.rmtree(stale_directory, ignore_errors=True)
    with write_atomically(directory) as temporary_directory:
        temporary_directory.mkdir()
        trained.model.save(temporary_directory)
        content = json.dumps({"format": FORMAT_VERSION} | asdict(trained.manifest), indent=2)
        (temporary_directory / MANIFEST_FILE).write_text(content + "\n", "utf-8")
        if directory.exists():
            shutil.rmtree(backup_directory, ignore_errors=True)
            directory.rename(backup_directory)
    shutil.rmtree(backup_directory, ignore_errors=True)


def _create_read_error(directory: Path, error: Exception) -> InputError:
    return InputError(f"Cannot read a model from {directory} ({error}); train one again.")
