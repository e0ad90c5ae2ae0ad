"""Run the location check on stored links."""

from dataclasses import asdict

import polars as pl

from graphsec import progress
from graphsec.analysis.identity_clusters import NAME_COLUMNS
from graphsec.analysis.linking.links import OUTPUT_COLUMNS, read_network_links, select_seed_links
from graphsec.analysis.linking.location_check import CHECK_SCHEMA, LocationChecker
from graphsec.analysis.linking.pair_filters import PAIR_COLUMNS
from graphsec.options.linking import LocationOptions
from graphsec.store import Store


def verify_links(
    store: Store, a: str | None, b: str | None, options: LocationOptions
) -> pl.DataFrame:
    """Check the links between `a` and `b`, or all links, and return them, contradicted first."""
    status, location_check = pl.col("status"), pl.col("location_check")
    with store.record_run("verify", {"networks": [a, b]} | asdict(options)) as run:
        links = read_network_links(store, a, b).filter(status != "rejected")
        results = _check_links(store, links, options)
        store.write_frame("linking/set_location_checks", results)

        is_withdrawn = (status == "proposed") & (location_check == "contradicted")
        table = (
            links.drop("location_check")
            .join(results, on=PAIR_COLUMNS)
            .with_columns(status=pl.when(is_withdrawn).then(pl.lit("withdrawn")).otherwise(status))
            .sort(location_check != "contradicted", location_check, *NAME_COLUMNS)
        )
        counts = {
            name: table.filter(location_check=name).height
            for name in ("confirmed", "unknown", "contradicted")
        } | {"withdrawn": table.filter(status="withdrawn").height}
        run.counts.update(counts)
    formatted_counts = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    progress.log_message(f"Checked {table.height:,} links: {formatted_counts}.")
    return table.select(*OUTPUT_COLUMNS, "meetings", "conflicts")


def _check_links(store: Store, links: pl.DataFrame, options: LocationOptions) -> pl.DataFrame:
    """Check `links`, with a separately fitted checker for each pair of networks."""
    results = [pl.DataFrame(schema=CHECK_SCHEMA)]
    for (_, network_b), pairs in links.group_by("network_a", "network_b", maintain_order=True):
        checker = LocationChecker(store, options, select_seed_links(pairs))
        for note in checker.format_notes(str(network_b)):
            progress.log_message(note)
        results.append(checker.check_pairs(pairs))
    return pl.concat(results)
