"""Replace a saved model, including when the save is interrupted."""

from pathlib import Path

import pytest

from graphsec.labels import model_store
from graphsec.labels.model_store import Manifest, TrainedModel
from graphsec.labels.models.text.rules import RuleMatrixModel
from graphsec.schema.tasks import ANOMALY
from tests.labels.phrases import SETTINGS, build_items


def save_version(workspace, version):
    model = RuleMatrixModel(SETTINGS)
    model.fit(*build_items(4))
    trained = TrainedModel(Manifest("rules", SETTINGS, version=version), model)
    model_store.save_model(trained, model_store.get_model_directory(workspace, ANOMALY))


def load_version(workspace):
    return model_store.load_current_model(workspace, ANOMALY).manifest.version


def raise_interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("method", "directory_name"),
    [("write_text", "anomaly"), ("rename", "anomaly"), ("replace", "anomaly.replaced")],
)
def test_interrupted_save_keeps_the_old_model(tmp_path, monkeypatch, method, directory_name):
    save_version(tmp_path, "old")
    with monkeypatch.context() as patch:
        patch.setattr(Path, method, raise_interrupt)
        with pytest.raises(KeyboardInterrupt):
            save_version(tmp_path, "new")
    assert [path.name for path in (tmp_path / "models").iterdir()] == [directory_name]
    assert load_version(tmp_path) == "old"

    save_version(tmp_path, "new")
    assert [path.name for path in (tmp_path / "models").iterdir()] == ["anomaly"]
    assert load_version(tmp_path) == "new"


def test_save_removes_the_temporary_directory_of_a_killed_save(tmp_path):
    (stale_directory := tmp_path / "models" / ".graphsec-1234").mkdir(parents=True)
    save_version(tmp_path, "new")
    assert not stale_directory.exists()
