"""The model classes that each task can use. They are imported on first use."""

from pkgutil import resolve_name

from graphsec.errors import OptionError
from graphsec.labels.models.base import AnyModel
from graphsec.schema.tasks import ANOMALY, RUMOUR, SUSPECT, TOPIC, WITNESS, Task

_POST_MODELS = {
    "linear": "models.text.linear:LinearTextModel",
    "best": "models.text.encoder_ensemble:EncoderEnsemble",
    "gnn": "models.graph.post_gnn:PostGnn",
}
_TOPIC_MODELS = {
    "cnn": "models.text.cnn:DeepCnn",
    "plain-cnn": "models.text.cnn:PlainCnn",
    "feed-forward": "models.text.cnn:FeedForward",
}
_ANOMALY_MODELS = {"rules": "models.text.rules:RuleMatrixModel"}
_WITNESS_MODELS = {
    "attention": "models.text.attention:AttentionModel",
    "attention-no-event": "models.text.attention:NoEventAttentionModel",
    "attention-no-word": "models.text.attention:NoWordAttentionModel",
    "attention-per-category": "models.text.attention:PerCategoryAttentionModel",
}
_RUMOUR_MODELS = {
    "linear": "models.graph.rumour_linear:LinearRumourModel",
    "gnn": "models.graph.bigcn:RumourGnn",
}
_SUSPECT_MODELS = {
    "trees": "models.graph.suspect_trees:BoostedSuspectModel",
    "gnn": "models.graph.suspect_gnn:SuspectGnn",
}
_MODELS = {
    TOPIC: _POST_MODELS | _TOPIC_MODELS,
    ANOMALY: _POST_MODELS | _ANOMALY_MODELS,
    WITNESS: _POST_MODELS | _WITNESS_MODELS,
    RUMOUR: _RUMOUR_MODELS,
    SUSPECT: _SUSPECT_MODELS,
}


def get_model_names(task: Task) -> list[str]:
    """Return the names of the models for `task`. The first is the default."""
    return list(_MODELS[task])


def get_model_class(task: Task, name: str) -> type[AnyModel]:
    """Import and return the model class `name`, or raise an `OptionError` if `task` lacks it."""
    if name not in _MODELS[task]:
        raise OptionError("model", f"one of {', '.join(_MODELS[task])} for {task.name}", name)
    return resolve_name(f"graphsec.labels.{_MODELS[task][name]}")
