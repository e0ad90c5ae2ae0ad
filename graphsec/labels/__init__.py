"""Train, evaluate and apply the models that label posts and accounts."""

from graphsec.labels.verdicts import record_labels

__all__ = ["record_labels"]
