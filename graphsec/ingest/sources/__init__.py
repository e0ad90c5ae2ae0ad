"""Read a path or a data frame as clean batches of the standard tables."""

from graphsec.ingest.sources.read_options import ReadOptions
from graphsec.ingest.sources.reader import read_source, read_table

__all__ = ["ReadOptions", "read_source", "read_table"]
