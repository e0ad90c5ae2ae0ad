"""The only import of torch-geometric, with the workarounds that version 2.8 needs."""

import typing
import warnings
from typing import Any

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message="`torch.jit.script` is (deprecated|not supported)")
    from torch_geometric import inspector
    from torch_geometric.data import HeteroData
    from torch_geometric.nn import GCNConv, SAGEConv, global_mean_pool, sequential
    from torch_geometric.utils import dropout_edge

__all__ = ["GCNConv", "HeteroData", "SAGEConv", "dropout_edge", "global_mean_pool"]


def _evaluate_annotation(annotation: Any, namespace: dict[str, Any]) -> Any:
    """Resolve the forward references in `annotation`, through the public API of `typing`."""
    if isinstance(annotation, str):
        annotation = typing.ForwardRef(annotation)
    owner_class = type("Annotated", (), {"__annotations__": {"value": annotation}})
    return typing.get_type_hints(owner_class, namespace, namespace)["value"]


# torch-geometric calls the private `typing._eval_type`, whose signature changed in Python 3.15.
inspector.eval_type = sequential.eval_type = _evaluate_annotation
