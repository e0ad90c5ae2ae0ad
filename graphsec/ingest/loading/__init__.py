"""Load the standard tables into the graph. The result is independent of the order of loads."""

from graphsec.ingest.loading.loader import load_sources
from graphsec.ingest.loading.report import LoadReport

__all__ = ["LoadReport", "load_sources"]
