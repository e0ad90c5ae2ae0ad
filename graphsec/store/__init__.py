"""The Neo4j client, the writer lock, runs and migrations. Only this package uses the driver."""

from graphsec.store.client import Store
from graphsec.store.runs import Run

__all__ = ["Run", "Store"]
