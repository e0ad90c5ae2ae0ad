"""Plan the writes for one partition of the standard tables."""

import polars as pl

from graphsec.ingest.loading import accounts
from graphsec.ingest.loading.graph_diff import GraphDiff
from graphsec.ingest.loading.graph_reader import GraphReader
from graphsec.ingest.loading.planner import Planner
from graphsec.ingest.loading.posts import plan_posts
from graphsec.ingest.loading.report import LoadReport
from graphsec.ingest.loading.spill import Partition
from graphsec.schema.tables import TABLES, USER_REFERENCES
from graphsec.schema.tasks import TASKS


def plan_partition(reader: GraphReader, partition: Partition, report: LoadReport) -> GraphDiff:
    """Return the diff for `partition`, and add its counts and notes to `report`.

    For the links and labels tables, the diff has only the users and posts that they refer to.
    """
    planner = Planner(reader)
    tables = {name: partition.read_table(name) for name in TABLES}
    is_user_label = pl.col("task").is_in([name for name in TASKS if TASKS[name].labels_users])
    user_references = [
        *(tables[name].select(network=network, id=id) for name, network, id in USER_REFERENCES),
        tables["labels"].filter(is_user_label).select("network", "id"),
    ]
    post_references = tables["labels"].filter(~is_user_label).select("network", "id")
    users, user_count = accounts.plan_users(planner, tables["users"], pl.concat(user_references))
    loaded_counts = {
        "users": user_count,
        "posts": plan_posts(planner, tables["posts"], post_references, users),
        "follows": accounts.plan_follows(planner, tables["follows"], users),
        "checkins": accounts.plan_checkins(planner, tables["checkins"], users),
        "visits": accounts.plan_visits(planner, tables["visits"], users),
    }
    for name, count in loaded_counts.items():
        if count:
            report.tables[name].loaded += count
    report.notes.update(planner.notes)
    return planner.diff
