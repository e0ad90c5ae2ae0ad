"""Read the stored links between accounts."""

import polars as pl

from graphsec.options.linking import LinkListOptions
from graphsec.schema.tables import NUMBER, TEXT
from graphsec.store import Store
from graphsec.store.stored import PAIR_SCHEMA, read_frame

LINK_SCHEMA = {
    **PAIR_SCHEMA,
    "status": TEXT,
    "score": NUMBER,
    "method": TEXT,
    "location_check": TEXT,
}


def list_links(store: Store, options: LinkListOptions) -> pl.DataFrame:
    statuses = [status.value for status in options.status]
    return read_frame(
        store, "linking/list_links", LINK_SCHEMA, statuses=statuses, limit=options.max_rows
    )
