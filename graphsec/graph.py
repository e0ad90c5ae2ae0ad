"""The `Graph` facade.

Each method validates its options and calls the implementation, which it imports on first use so
that `import graphsec` and `graphsec --help` stay fast.
"""

# String annotations keep `inspect.signature` working without the TYPE_CHECKING imports.
from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from graphsec.options.base import Identifier, parse_option
from graphsec.options.behaviour import BehaviourOptions, ClusterAccountsOptions, PositionsOptions
from graphsec.options.cascades import (
    CascadesOptions,
    ContrastOptions,
    GrowthOptions,
    InferParentsOptions,
    SpreadersOptions,
    TreeOptions,
)
from graphsec.options.collectors import CollectOptions
from graphsec.options.coordination import CoordinationOptions, GroupPairsOptions
from graphsec.options.exports import ExportOptions, NetworkxOptions, PygOptions, SelectionOptions
from graphsec.options.labels import (
    AnnotateOptions,
    EvaluateOptions,
    TrainOptions,
    VerdictOptions,
    WhyOptions,
)
from graphsec.options.linking import (
    LinkListOptions,
    LinkOptions,
    LinkReviewOptions,
    LocationOptions,
)
from graphsec.options.listing import AccountPostsOptions, ListOptions, RunListOptions
from graphsec.options.loading import LoadOptions
from graphsec.options.review_queue import QueueOptions
from graphsec.options.search import SearchOptions
from graphsec.options.topics import TopicPostsOptions, TopicsOptions, TrendsOptions
from graphsec.options.tracing import TraceOptions
from graphsec.options.workspace import BackupOptions, BrowserOptions

if TYPE_CHECKING:
    import neo4j
    import networkx as nx
    import pandas as pd
    import polars as pl

    from graphsec.analysis.linking.explanation import Explanation
    from graphsec.analysis.search.weight_learning import LearningResult
    from graphsec.analysis.tracing.pipeline import Trace
    from graphsec.charts import Chart
    from graphsec.exports.exporter import ExportResult
    from graphsec.exports.to_gensim import Corpus
    from graphsec.ingest.collectors import Collection
    from graphsec.ingest.loading import LoadReport
    from graphsec.labels.annotation import AnnotationResult
    from graphsec.labels.stored import ModelSummary
    from graphsec.labels.training import TrainingResult
    from graphsec.store import Store
    from graphsec.utils.geometric import HeteroData


class Graph:
    """Users, posts, forwarding trees and links in one Neo4j database. See `graphsec.open`.

    A post or an account is named as `network:id`, or by its id if only one network has it. An
    account can also be named by its handle. A time without a zone is UTC.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    def __repr__(self) -> str:
        kind = "workspace" if self._store.server else "server"
        location = self._store.directory if self._store.server else self._store.directory.name
        return f"<graphsec.Graph {kind}={str(location)!r}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def driver(self) -> neo4j.Driver:
        """The underlying Neo4j driver."""
        return self._store.driver

    def close(self) -> None:
        """Close the connection. A workspace's server keeps running until `stop`."""
        self._store.close()

    def start(self) -> dict[str, str]:
        """Start the workspace's Neo4j unless it is running.

        Returns:
            The `browser` URL, the Bolt `uri`, the `username` and the `password_file`.
        """
        from graphsec.workspace.lifecycle import start_server

        return start_server(self._store)

    def stop(self) -> bool:
        """Stop the workspace's Neo4j.

        Returns:
            Whether it was running.
        """
        from graphsec.workspace.lifecycle import stop_server

        return stop_server(self._store)

    def status(self) -> dict[str, Any]:
        """Describe the graph. A stopped server is not started.

        Returns:
            `workspace` and `running`, or for an external server the `folder` of its files. Unless
            the server is stopped, also the `networks`, the counts of users, posts and so on, and
            the `unfinished` commands.
        """
        from graphsec.workspace.lifecycle import get_status

        return get_status(self._store)

    def backup(self, file: str | Path, *, overwrite: bool = BackupOptions.overwrite) -> None:
        """Save the workspace's graph, verdicts and models. A running server is restarted.

        Args:
            file: The zip file to write.
            overwrite: Whether to replace `file` if it exists.
        """
        from graphsec.workspace.backup import create_backup

        create_backup(self._store, BackupOptions.parse(file=file, overwrite=overwrite))

    def restore(self, file: str | Path, *, overwrite: bool = BackupOptions.overwrite) -> None:
        """Restore a backup into the workspace. A damaged backup changes nothing.

        Args:
            file: A zip file that `backup` wrote.
            overwrite: Whether to replace the contents of a workspace that is not empty.
        """
        from graphsec.workspace.backup import restore_backup

        restore_backup(self._store, BackupOptions.parse(file=file, overwrite=overwrite))

    def forget(self, user: str) -> dict[str, int]:
        """Erase an account with its posts, positions and links, and keep it out of later loads.

        A post that others forward or quote remains as an empty `:Missing` post.

        Args:
            user: `network:id`, or an id or a handle that matches only one account.

        Returns:
            The numbers of erased `posts`, `checkins`, and `saved_records` in the workspace's files.
        """
        from graphsec.ingest.erasure.eraser import erase_account

        return erase_account(self._store, parse_option("user", user, Identifier))

    def load(
        self,
        *sources: Any,
        network: str | None = LoadOptions.network,
        format: str | None = LoadOptions.format,
        table: str | None = LoadOptions.table,
        timezone: str | None = LoadOptions.timezone,
        encoding: str | None = LoadOptions.encoding,
        columns: Mapping[str, str] | None = LoadOptions.columns,
        dates: str | None = LoadOptions.dates,
        task: str | None = LoadOptions.task,
        force: bool = LoadOptions.force,
        dry_run: bool = LoadOptions.dry_run,
        cluster: str | None = LoadOptions.cluster,
    ) -> LoadReport:
        """Load users, posts, follows, check-ins, visits, links and labels.

        Args:
            sources: Paths of files, directories or archives; pandas or Polars frames; lists of
                sources; or dicts from a table's name to a source.
            network: The network of rows that have none.
            format: The file format, if it is not detected.
            table: The standard table, if neither the columns nor the file name determine it.
            timezone: The time zone of timestamps that have none, such as "Asia/Shanghai".
            encoding: The text encoding of the files, if it is not detected.
            columns: A mapping from standard column names to the source's column names.
            dates: "day-first" or "month-first", for ambiguous dates such as 03/04/2020.
            task: The task of labels that have none, such as "witness".
            force: Whether to load files that were loaded before with the same options.
            dry_run: Whether to read the sources without changing the graph.
            cluster: The address of a Dask scheduler, whose workers parse the files.

        Returns:
            The numbers of rows read, loaded, duplicate and rejected in each table, with notes.
        """
        from graphsec.ingest.loading import load_sources

        options = LoadOptions.parse(
            network=network,
            format=format,
            table=table,
            timezone=timezone,
            encoding=encoding,
            columns=columns,
            dates=dates,
            task=task,
            force=force,
            dry_run=dry_run,
            cluster=cluster,
        )
        return load_sources(self._store, sources, options)

    def collect(
        self,
        platform: str,
        *,
        search: str | None = CollectOptions.search,
        user: str | None = CollectOptions.user,
        post: str | None = CollectOptions.post,
        hops: int = CollectOptions.hops,
        pages: int | None = CollectOptions.pages,
        requests: int = CollectOptions.requests,
        budget: float | None = CollectOptions.budget,
        restart: bool = CollectOptions.restart,
    ) -> Collection:
        """Collect from a platform's API, save the responses in the workspace, and load them.

        Pass exactly one of `search`, `user` and `post`. Repeating a call resumes an unfinished
        collection. Tokens come from environment variables. Accounts that opted out are never saved.

        Args:
            platform: "bluesky", "mastodon" or "x".
            search: A query in the platform's syntax. Collects the matching posts.
            user: A handle. Collects the account's posts, then its follows and followers with their
                posts, breadth first.
            post: A post's URL. Collects its complete tree.
            hops: The maximum distance from `user`, in follow relationships.
            pages: The maximum number of pages of any one list. By default there is no limit.
            requests: The maximum number of requests in this call, including retries.
            budget: The maximum cost of this call, in US dollars. Required for X.
            restart: Whether to discard the checkpoint of an unfinished collection.

        Returns:
            The response file, the request counts and cost of this call, and whether the collection
            is finished.
        """
        from graphsec.ingest.collectors import collect_and_load

        options = CollectOptions.parse(
            platform=platform,
            search=search,
            user=user,
            post=post,
            hops=hops,
            pages=pages,
            requests=requests,
            budget=budget,
            restart=restart,
        )
        return collect_and_load(self._store, options)

    def cascades(
        self,
        root: str | None = CascadesOptions.root,
        *,
        detail: bool = CascadesOptions.detail,
        time_to: Sequence[int] = CascadesOptions.time_to,
        event: str | None = CascadesOptions.event,
        label: str | None = CascadesOptions.label,
        network: str | None = CascadesOptions.network,
        since: str | date | None = CascadesOptions.since,
        until: str | date | None = CascadesOptions.until,
    ) -> pd.DataFrame:
        """List forwarding trees with their metrics.

        Args:
            root: Any post of one tree, as `id` or `network:id`. It excludes the five filters.
            detail: Whether to add the observed and reported repost counts, the fraction of edges
                with each basis, and the seconds until the tree had 10, 100 and 1,000 posts.
            time_to: Other tree sizes to report the seconds for. It implies `detail`.
            event: Only the trees whose root has this event.
            label: Only the trees whose root has this label, in any task.
            network: Only the trees on this network.
            since: Only the trees whose root was posted at or after this time. UTC by default.
            until: Only the trees whose root was posted before this time.

        Returns:
            One row per tree, by descending size. With `root`, one row per level of that tree.
        """
        from graphsec.analysis.cascades.listing import list_trees

        options = CascadesOptions.parse(
            root=root,
            detail=detail,
            time_to=time_to,
            event=event,
            label=label,
            network=network,
            since=since,
            until=until,
        )
        return list_trees(self._store, options).to_pandas()

    def growth(self, root: str) -> pd.DataFrame:
        """Compute the growth curve of one tree.

        Args:
            root: Any post of the tree, as `id` or `network:id`.

        Returns:
            The tree's `size`, `depth`, `max_breadth` and `reach` at each distinct post `time`.
        """
        from graphsec.analysis.cascades.growth import read_growth_curve

        return read_growth_curve(self._store, GrowthOptions.parse(root=root)).to_pandas()

    def contrast(
        self,
        by: str,
        value: str | date,
        other: str | None = ContrastOptions.other,
        *,
        time_to: Sequence[int] = ContrastOptions.time_to,
        event: str | None = ContrastOptions.event,
        label: str | None = ContrastOptions.label,
        network: str | None = ContrastOptions.network,
        since: str | date | None = ContrastOptions.since,
        until: str | date | None = ContrastOptions.until,
    ) -> pd.DataFrame:
        """Compare the metrics of two groups of trees.

        Args:
            by: The root attribute that defines the groups: "label", "event", "network" or "date".
            value: The attribute's value in group a. For "date", group a starts at this time, and
                group b holds the earlier trees.
            other: The attribute's value in group b. By default, group b holds all other trees.
            time_to: The tree sizes to compare the seconds for. By default 10, 100 and 1,000.
            event: Only the trees whose root has this event.
            label: Only the trees whose root has this label, in any task.
            network: Only the trees on this network.
            since: Only the trees whose root was posted at or after this time. UTC by default.
            until: Only the trees whose root was posted before this time.

        Returns:
            One row per metric, with each group's count, median and mean, and a Mann-Whitney test.
        """
        from graphsec.analysis.cascades.comparison import compare_trees

        options = ContrastOptions.parse(
            by=by,
            value=value,
            other=other,
            time_to=time_to,
            event=event,
            label=label,
            network=network,
            since=since,
            until=until,
        )
        return compare_trees(self._store, options).to_pandas()

    def infer_parents(
        self,
        root: str | None = InferParentsOptions.root,
        *,
        undo: bool = InferParentsOptions.undo,
        event: str | None = InferParentsOptions.event,
        label: str | None = InferParentsOptions.label,
        network: str | None = InferParentsOptions.network,
        since: str | date | None = InferParentsOptions.since,
        until: str | date | None = InferParentsOptions.until,
    ) -> dict[str, int]:
        """Set each repost's parent to the latest earlier repost by an account its author follows.

        The new edges have the basis "inferred".

        Args:
            root: Any post of one tree, as `id` or `network:id`. It excludes the five filters.
            undo: Whether to restore the recorded parents instead.
            event: Only the trees whose root has this event.
            label: Only the trees whose root has this label, in any task.
            network: Only the trees on this network.
            since: Only the trees whose root was posted at or after this time. UTC by default.
            until: Only the trees whose root was posted before this time.

        Returns:
            The counts of `inferred` and `restored` edges, and of changed `trees`.
        """
        from graphsec.analysis.cascades.parent_inference import infer_parents

        options = InferParentsOptions.parse(
            root=root,
            undo=undo,
            event=event,
            label=label,
            network=network,
            since=since,
            until=until,
        )
        return infer_parents(self._store, options)

    def spreaders(
        self,
        root: str | None = SpreadersOptions.root,
        *,
        people: bool = SpreadersOptions.people,
        event: str | None = SpreadersOptions.event,
        label: str | None = SpreadersOptions.label,
        network: str | None = SpreadersOptions.network,
        since: str | date | None = SpreadersOptions.since,
        until: str | date | None = SpreadersOptions.until,
    ) -> pd.DataFrame:
        """Rank accounts by the number of other accounts' posts that descend from theirs.

        Args:
            root: Any post of one tree, as `id` or `network:id`. It excludes the five filters.
            people: Whether to merge the accounts of each person that `Graph.people` lists.
            event: Only the trees whose root has this event.
            label: Only the trees whose root has this label, in any task.
            network: Only the trees on this network.
            since: Only the trees whose root was posted at or after this time. UTC by default.
            until: Only the trees whose root was posted before this time.

        Returns:
            One row per forwarded account or person, by descending `spread`.
        """
        from graphsec.analysis.cascades.spreaders import rank_spreaders

        options = SpreadersOptions.parse(
            root=root,
            people=people,
            event=event,
            label=label,
            network=network,
            since=since,
            until=until,
        )
        return rank_spreaders(self._store, options).to_pandas()

    def trace(
        self,
        post: str | None = TraceOptions.post,
        *,
        link: str | None = TraceOptions.link,
        words: str | None = TraceOptions.words,
        hops: int = TraceOptions.hops,
    ) -> Trace:
        """Trace a story across all networks, from exactly one of `post`, `link` and `words`.

        Args:
            post: Start from the root of this post's tree. It is an `id` or a `network:id`.
            link: Start from the posts that contain this URL, as a link or as media.
            words: Start from the posts that contain all these words.
            hops: The number of expansion steps. Each adds the posts that repeat the text, links
                or media of those added so far.

        Returns:
            The tables `posts`, `first`, `timeline`, `carriers` and `flagged`, as attributes.
        """
        from graphsec.analysis.tracing.pipeline import trace_story

        options = TraceOptions.parse(post=post, link=link, words=words, hops=hops)
        return trace_story(self._store, options)

    def coordination(
        self,
        by: str | Sequence[str] = CoordinationOptions.by,
        window: float = CoordinationOptions.window,
        *,
        all_pairs: bool = CoordinationOptions.all_pairs,
        max_chance: float = CoordinationOptions.max_chance,
        accounts: str | Sequence[str] = CoordinationOptions.accounts,
        domain: str | None = CoordinationOptions.domain,
        hops: int = CoordinationOptions.hops,
    ) -> pd.DataFrame:
        """Find pairs of accounts that share the same objects within a time window.

        The significant pairs replace the previous run's `COORDINATES_WITH` edges.

        Args:
            by: The kinds of object: any of "repost", "link", "text" and "hashtag". By default all.
            window: The maximum number of seconds between two shares of one object.
            all_pairs: Whether to return every co-occurring pair, untested, and store nothing.
            max_chance: The maximum Bonferroni-corrected p-value, which bounds the expected number
                of false positives.
            accounts: Return only the pairs within `hops` of these accounts.
            domain: Return only the pairs within `hops` of the accounts that linked to this domain.
            hops: The maximum distance from `accounts` and `domain`, in pairs.

        Returns:
            One row per pair, with the co-occurring posts. A significant pair also has its `chance`
            and its `group`.
        """
        from graphsec.analysis.coordination.pipeline import find_coordinated_pairs

        options = CoordinationOptions.parse(
            by=by,
            window=window,
            all_pairs=all_pairs,
            max_chance=max_chance,
            accounts=accounts,
            domain=domain,
            hops=hops,
        )
        return find_coordinated_pairs(self._store, options).to_pandas()

    def behaviour(
        self,
        method: str = BehaviourOptions.method,
        clusters: int | None = BehaviourOptions.clusters,
        *,
        features: str | Sequence[str] = BehaviourOptions.features,
        network: str | None = BehaviourOptions.network,
        min_activity: int = BehaviourOptions.min_activity,
        with_features: bool = BehaviourOptions.with_features,
        seed: int = BehaviourOptions.seed,
    ) -> pd.DataFrame:
        """Cluster accounts by behaviour, and detect outliers and changes of behaviour.

        The results replace the previous run's in the graph.

        Args:
            method: The clustering algorithm: "kmeans", "mean-shift" or "spectral".
            clusters: The number of clusters. By default it is estimated from the data.
            features: The feature families: any of "visits", "terms", "rhythm", "profile" and
                "place". By default all.
            network: Only the accounts on this network.
            min_activity: The minimum sum of posts, visits and check-ins for an account that has
                no profile counts.
            with_features: Whether to add a column for each feature.
            seed: The random seed.

        Returns:
            One row per account, with its scores and its cluster. Unusual accounts come first.
        """
        from graphsec.analysis.behaviour.pipeline import analyse_behaviour

        options = BehaviourOptions.parse(
            method=method,
            clusters=clusters,
            features=features,
            network=network,
            min_activity=min_activity,
            with_features=with_features,
            seed=seed,
        )
        return analyse_behaviour(self._store, options).to_pandas()

    def plot(self, method: str, /, *arguments: Any, **options: Any) -> Chart:
        """Call a method, and draw its result: `graph.plot("growth", root)`.

        To draw an existing or a filtered result, pass it to the function of the same name in
        `graphsec.charts`.

        Args:
            method: The name of a `Graph` method that has a chart.
            *arguments: That method's positional arguments.
            **options: That method's keyword arguments.

        Returns:
            An Altair chart.
        """
        from graphsec.charts import get_chart_function

        return get_chart_function(method)(getattr(self, method)(*arguments, **options))

    def tree(
        self, post: str, *, limit: int = TreeOptions.limit, branch: bool = TreeOptions.branch
    ) -> pd.DataFrame:
        """List the posts of one tree that have the most descendants.

        Args:
            post: Any post of the tree, as `id` or `network:id`.
            limit: The maximum number of rows.
            branch: Whether to read only the subtree of `post`.

        Returns:
            One row per post, with the root first. `folded` counts the omitted posts whose nearest
            listed ancestor is the row's post.
        """
        from graphsec.analysis.cascades.branches import read_main_branches

        options = TreeOptions.parse(post=post, limit=limit, branch=branch)
        return read_main_branches(self._store, options).to_pandas()

    def positions(self, *accounts: str) -> pd.DataFrame:
        """List the check-ins and geotagged posts of some accounts.

        Args:
            *accounts: The accounts, each as `id` or `network:id`.

        Returns:
            The columns `account`, `source`, `time`, `lat` and `lon`, sorted by account and time.
        """
        from graphsec.analysis.behaviour.positions import list_positions

        return list_positions(self._store, PositionsOptions.parse(accounts=accounts)).to_pandas()

    def link(
        self,
        a: str,
        b: str,
        seeds: str | Path | pd.DataFrame | pl.DataFrame | None = None,
        *,
        method: str = LinkOptions.method,
        candidates: int = LinkOptions.candidates,
        threshold: float | None = LinkOptions.threshold,
        location: bool = LinkOptions.location,
        trajectories: bool = LinkOptions.trajectories,
        seed_count: int | None = LinkOptions.seed_count,
        seed_choice: str = LinkOptions.seed_choice,
        seed: int = LinkOptions.seed,
        minutes: float = LocationOptions.minutes,
        near_km: float = LocationOptions.near_km,
        far_km: float = LocationOptions.far_km,
        peak_times: bool = LocationOptions.peak_times,
        clock_offset: float | None = LocationOptions.clock_offset,
    ) -> pd.DataFrame:
        """Propose which accounts of two networks belong to one person, and store the proposals.

        A run replaces the earlier proposals between the networks, but no seed or verdict.

        Args:
            a: The first network's name.
            b: The second network's name.
            seeds: A links table (a file or a frame) of true pairs, added to the stored seeds.
            method: "learned" or "ego".
            candidates: The number of top-scoring pairs to return for each account, in addition.
            threshold: The minimum probability to propose or, for "ego", the minimum similarity.
                By default it is selected on held-out seeds.
            location: Whether to use positions, as evidence and for the location check.
            trajectories: Whether to add the CNN trajectory labeller's score as evidence.
            seed_count: The number of pairs to take from `seeds`. By default, all.
            seed_choice: How those pairs are selected: "random", "degree" or "pagerank".
            seed: The random seed.
            minutes: The maximum time difference of two positions that are compared.
            near_km: The maximum distance that confirms a link.
            far_km: The distance above which two positions contradict a link.
            peak_times: Whether to compare positions only at the five most frequent times of day.
            clock_offset: The hours by which the clock of `b` is ahead. By default it is
                estimated from the seeds.

        Returns:
            The proposals, candidates, accepted links and seeds. `attrs` holds the run's metrics,
            such as `hidden_precision` and `hidden_recall` on the held-out seeds.
        """
        from graphsec.analysis.linking.pipeline import link_networks
        from graphsec.ingest.sources import read_table

        options = LinkOptions.parse(
            method=method,
            candidates=candidates,
            threshold=threshold,
            location=location,
            rule=LocationOptions.parse(
                minutes=minutes,
                near_km=near_km,
                far_km=far_km,
                peak_times=peak_times,
                clock_offset=clock_offset,
            ),
            trajectories=trajectories,
            seed_count=seed_count,
            seed_choice=seed_choice,
            seed=seed,
        )
        seed_rows = None if seeds is None else read_table(seeds, "links")
        return link_networks(self._store, a, b, options, seed_rows, seeds).to_pandas()

    def verify(
        self,
        a: str | None = None,
        b: str | None = None,
        *,
        minutes: float = LocationOptions.minutes,
        near_km: float = LocationOptions.near_km,
        far_km: float = LocationOptions.far_km,
        peak_times: bool = LocationOptions.peak_times,
        clock_offset: float | None = LocationOptions.clock_offset,
    ) -> pd.DataFrame:
        """Check stored links against the accounts' positions.

        A contradicted proposal is withdrawn. A contradicted seed or accepted link is only flagged.

        Args:
            a: The first network's name. By default, the links of all networks are checked.
            b: The second network's name, which is required with `a`.
            minutes: The maximum time difference of two positions that are compared.
            near_km: The maximum distance that confirms a link.
            far_km: The distance above which two positions contradict a link.
            peak_times: Whether to compare positions only at the five most frequent times of day.
            clock_offset: The hours by which the clock of `b` is ahead. By default it is
                estimated from the seeds.

        Returns:
            Each link with its `location_check`, `meetings` and `conflicts`, contradicted first.
        """
        from graphsec.analysis.linking.verification import verify_links

        options = LocationOptions.parse(
            minutes=minutes,
            near_km=near_km,
            far_km=far_km,
            peak_times=peak_times,
            clock_offset=clock_offset,
        )
        return verify_links(self._store, a, b, options).to_pandas()

    def review(
        self, a: str | None = None, b: str | None = None, limit: int = LinkReviewOptions.limit
    ) -> pd.DataFrame:
        """List the pairs whose verdict would improve the next run of `link` most.

        Record a verdict with `accept_link` or `reject_link`, and revert one with `undo_link`.

        Args:
            a: The first network's name. By default, the pairs of all networks are listed.
            b: The second network's name, which is required with `a`.
            limit: The maximum number of pairs.

        Returns:
            Proposals and candidates by descending `benefit`.
        """
        from graphsec.analysis.linking.review import rank_review_pairs

        options = LinkReviewOptions.parse(limit=limit)
        return rank_review_pairs(self._store, a, b, options).to_pandas()

    def accept_link(self, a: str, b: str) -> None:
        """Record that two accounts belong to one person. Later runs use the pair as a seed.

        Args:
            a: An account, as `network:id`.
            b: The other account.
        """
        from graphsec.analysis.linking.verdicts import record_verdict

        record_verdict(self._store, a, b, "accepted")

    def reject_link(self, a: str, b: str) -> None:
        """Record that two accounts belong to different people. No later run proposes the pair.

        Args:
            a: An account, as `network:id`.
            b: The other account.
        """
        from graphsec.analysis.linking.verdicts import record_verdict

        record_verdict(self._store, a, b, "rejected")

    def undo_link(self, a: str, b: str) -> None:
        """Restore the status that a pair had before its verdict, or delete a seed.

        Args:
            a: An account, as `network:id`.
            b: The other account.
        """
        from graphsec.analysis.linking.verdicts import undo_verdict

        undo_verdict(self._store, a, b)

    def explain(self, a: str, b: str) -> Explanation:
        """Collect the evidence for and against two accounts belonging to one person.

        Args:
            a: An account, as `network:id`.
            b: The other account. The two need not be linked.

        Returns:
            The pair's status and score, and a table for each kind of evidence.
        """
        from graphsec.analysis.linking.explanation import explain_pair

        return explain_pair(self._store, a, b)

    def people(self) -> pd.DataFrame:
        """Cluster the linked accounts of all networks into people.

        Returns:
            One row for each linked account, with its `person` number and that person's
            `confidence`. People with more accounts come first.
        """
        from graphsec.analysis.identity_clusters import list_people

        return list_people(self._store).to_pandas()

    def evaluate_link(
        self, a: str, b: str, truth: str | Path | pd.DataFrame | pl.DataFrame
    ) -> pd.DataFrame:
        """Evaluate the last run of `link` on the true pairs that were not seeds.

        Args:
            a: The first network's name.
            b: The second network's name.
            truth: A links table (a file or a frame) of true pairs.

        Returns:
            One row with Hits@k, MRR, precision, recall and F1.
        """
        from graphsec.analysis.linking.evaluation import evaluate_links
        from graphsec.ingest.sources import read_table

        return evaluate_links(self._store, a, b, read_table(truth, "links")).to_pandas()

    def train(
        self,
        task: str,
        labels: str | Path | pd.DataFrame | pl.DataFrame | None = None,
        *,
        model: str | None = TrainOptions.model,
        positive: str | Sequence[str] | None = TrainOptions.positive,
        max_false_positives: float | None = TrainOptions.max_false_positives,
        start_from: str | Path | None = TrainOptions.start_from,
        words: str | Path | Sequence[str] | None = TrainOptions.words,
        encoder: str | Path | None = TrainOptions.encoder,
        first_minutes: float | None = TrainOptions.first_minutes,
        first_posts: int | None = TrainOptions.first_posts,
        seed: int = TrainOptions.seed,
    ) -> TrainingResult:
        """Train and save a model, and remove the previous model's predictions from the graph.

        Args:
            task: "topic", "anomaly", "witness", "rumour" or "suspect".
            labels: A table with the columns network, id and label. The verdicts in the graph are
                added to it, and take precedence.
            model: The name of the model. The default is the task's fast model.
            positive: The positive classes. By default, they are inferred from the class names.
            max_false_positives: Calibrate the decision threshold to this false-positive rate, on
                held-out labels.
            start_from: The directory of a saved model to fine-tune, or "current".
            words: For the model "rules", abnormal words or a file of them. They need no labels.
            encoder: For the model "best", a name on the model hub or a directory.
            first_minutes: For rumours, read only the posts within this many minutes of the root.
            first_posts: For rumours, read only this many posts of each tree, including the root.
            seed: The seed of the splits and the initial weights.

        Returns:
            The model's name and directory, its classes, and its threshold.
        """
        from graphsec.ingest.sources import read_table
        from graphsec.labels.training import train_model
        from graphsec.schema.tasks import get_task

        options = TrainOptions.parse(
            model=model,
            positive=positive,
            max_false_positives=max_false_positives,
            start_from=start_from,
            words=words,
            encoder=encoder,
            first_minutes=first_minutes,
            first_posts=first_posts,
            seed=seed,
        )
        table = None if labels is None else read_table(labels, "labels")
        return train_model(self._store, get_task(task), table, options, source=labels)

    def evaluate(
        self,
        task: str,
        labels: str | Path | pd.DataFrame | pl.DataFrame | None = None,
        b: str | None = None,
        truth: str | Path | pd.DataFrame | pl.DataFrame | None = None,
        *,
        a: str | None = None,
        folds: int = EvaluateOptions.folds,
        model: str | None = EvaluateOptions.model,
        positive: str | Sequence[str] | None = EvaluateOptions.positive,
        max_false_positives: float | None = EvaluateOptions.max_false_positives,
        start_from: str | Path | None = EvaluateOptions.start_from,
        words: str | Path | Sequence[str] | None = EvaluateOptions.words,
        encoder: str | Path | None = EvaluateOptions.encoder,
        first_minutes: float | None = EvaluateOptions.first_minutes,
        first_posts: int | None = EvaluateOptions.first_posts,
        seed: int = EvaluateOptions.seed,
    ) -> Any:
        """Cross-validate a model without saving it, or compare links with the true links.

        `evaluate(task, labels, ...)` splits by event, or else by near-duplicate group.
        `evaluate("link", a, b, truth=...)` is equivalent to `evaluate_link(a, b, truth)`.

        Args:
            task: A task of `train`, or "link".
            labels: As for `train`. For "link", this position takes the first network.
            b: For "link", the second network.
            truth: For "link", a table of the true links.
            a: For "link", the first network, as a keyword argument.
            folds: The number of folds. The model is trained once for each.
            model: As for `train`.
            positive: As for `train`.
            max_false_positives: As for `train`.
            start_from: As for `train`.
            words: As for `train`.
            encoder: As for `train`.
            first_minutes: As for `train`.
            first_posts: As for `train`.
            seed: As for `train`.

        Returns:
            An `EvaluationResult` with the tables `overall`, `classes` and `confusion`. For "link",
            the table that `evaluate_link` returns.
        """
        options = EvaluateOptions.parse(
            folds=folds,
            model=model,
            positive=positive,
            max_false_positives=max_false_positives,
            start_from=start_from,
            words=words,
            encoder=encoder,
            first_minutes=first_minutes,
            first_posts=first_posts,
            seed=seed,
        )
        options.check_arguments(task, a=a, b=b, truth=truth)
        if task == "link":
            return self.evaluate_link(a or labels, b, truth)  # type: ignore[arg-type]

        from graphsec.ingest.sources import read_table
        from graphsec.labels.evaluation import evaluate_model
        from graphsec.schema.tasks import get_task

        table = None if labels is None else read_table(labels, "labels")
        return evaluate_model(self._store, get_task(task), table, options)

    def annotate(
        self,
        task: str,
        output: str | Path | None = AnnotateOptions.output,
        cluster: str | None = AnnotateOptions.cluster,
    ) -> AnnotationResult:
        """Score the items that the task's model has not scored, and store the predictions.

        Args:
            task: A task of `train`.
            output: A file for the labels of all items, including those that were scored earlier.
            cluster: The address of a Dask scheduler, whose workers score the items.

        Returns:
            The model's name, and the numbers of scored, positive and skipped items.
        """
        from graphsec.labels.annotation import annotate_graph
        from graphsec.schema.tasks import get_task

        options = AnnotateOptions.parse(output=output, cluster=cluster)
        return annotate_graph(self._store, get_task(task), options)

    def verdict(self, task: str, ids: str | Sequence[str], label: str | None) -> list[str]:
        """Record a person's label for posts or users.

        A verdict takes precedence over every model, persists through retraining, and is used as
        training data.

        Args:
            task: A task of `train`.
            ids: The posts or users, each as `id` or `network:id`.
            label: The label, or None to undo the verdict.

        Returns:
            The `uid` of each item.
        """
        from graphsec.labels.verdicts import record_verdict
        from graphsec.schema.tasks import get_task

        options = VerdictOptions.parse(ids=ids, label=label)
        return record_verdict(self._store, get_task(task), options)

    def why(self, task: str, ids: str | Sequence[str], top: int = WhyOptions.top) -> pd.DataFrame:
        """List the words or features that contribute most to the model's predictions.

        Args:
            task: A task of `train`.
            ids: The posts or users, each as `id` or `network:id`.
            top: The maximum number of reasons for each item.

        Returns:
            The columns uid, label, score, reason and weight. A negative weight is evidence against
            the label.
        """
        from graphsec.labels.explanation import explain_items
        from graphsec.schema.tasks import get_task

        options = WhyOptions.parse(ids=ids, top=top)
        return explain_items(self._store, get_task(task), options).to_pandas()

    def rules(self) -> pd.DataFrame:
        """Return the rule matrix of the anomaly model "rules", with the most abnormal row first.

        Returns:
            The columns token, normal, abnormal, tendency and evidence.
        """
        from graphsec.labels.explanation import read_rule_matrix

        return read_rule_matrix(self._store).to_pandas()

    @property
    def workspace(self) -> Path | None:
        """The workspace directory, or None if the graph is on an external server."""
        return self._store.directory if self._store.server else None

    def queue(
        self,
        task: str = QueueOptions.task,
        *,
        since: datetime | str | None = QueueOptions.since,
        until: datetime | str | None = QueueOptions.until,
        event: str | None = QueueOptions.event,
        place: str | None = QueueOptions.place,
        near: tuple[float, float] | None = QueueOptions.near,
        km: float = QueueOptions.km,
        limit: int = QueueOptions.limit,
        reviewed: bool = QueueOptions.reviewed,
    ) -> pd.DataFrame:
        """Rank a task's posts, roots or accounts for review, by descending score.

        For topic, anomaly and witness, near-duplicates collapse into their earliest post. The
        filters from `since` to `km` select posts, so the suspect queue rejects them.

        Args:
            task: witness, anomaly, topic, rumour or suspect.
            since: The inclusive start time, in UTC unless it has an offset.
            until: The exclusive end time.
            event: The name of the posts' event.
            place: A substring of the text, or of the location in the author's profile.
            near: A latitude and a longitude. With `place` too, a post must match either.
            km: The maximum distance of the post's position from `near`.
            limit: The maximum number of rows.
            reviewed: Include items that have a verdict.

        Returns:
            network, id, score, author, created_at, text, url and verdict. Collapsed posts also
            have copies and why. For an account, text is its bio, or else its name.
        """
        from graphsec.labels.review_queue import build_queue

        options = QueueOptions.parse(
            task=task,
            since=since,
            until=until,
            event=event,
            place=place,
            near=near,
            km=km,
            limit=limit,
            reviewed=reviewed,
        )
        return build_queue(self._store, options).to_pandas()

    def has_scores(self, task: str) -> bool:
        """Return whether any item has a score for a task, as `queue` requires.

        Args:
            task: witness, anomaly, topic, rumour or suspect.
        """
        from graphsec.labels.stored import has_scores
        from graphsec.schema.tasks import get_task

        return has_scores(self._store, get_task(task))

    def get_model(self, task: str) -> ModelSummary | None:
        """Return a summary of the model that `annotate` uses, or None if the task has none.

        Args:
            task: witness, anomaly, topic, rumour or suspect.
        """
        from graphsec.labels.stored import get_model
        from graphsec.schema.tasks import get_task

        return get_model(self._store, get_task(task))

    def list_model_names(self, task: str) -> list[str]:
        """Return the values of `model` that `train` accepts for a task, the default first.

        Args:
            task: witness, anomaly, topic, rumour or suspect.
        """
        from graphsec.labels.model_registry import get_model_names
        from graphsec.schema.tasks import get_task

        return get_model_names(get_task(task))

    def list_groups(self) -> pd.DataFrame:
        """List the groups that `coordination` stored, the largest first.

        Returns:
            group (its number), accounts and pairs (their counts), and by (what they share).
        """
        from graphsec.analysis.coordination.stored import list_groups

        return list_groups(self._store).to_pandas()

    def list_group_pairs(
        self,
        group: int | None = GroupPairsOptions.group,
        *,
        limit: int | None = GroupPairsOptions.limit,
    ) -> pd.DataFrame:
        """List the pairs that `coordination` stored, by group and by descending `shared`.

        Args:
            group: A group's number. By default, all groups are listed.
            limit: The maximum number of rows.

        Returns:
            group, both accounts' network, id and handle, shared, by, chance, and posts (the uids
            of the posts behind the pair, for `get_posts`).
        """
        from graphsec.analysis.coordination.stored import list_group_pairs

        options = GroupPairsOptions.parse(group=group, limit=limit)
        return list_group_pairs(self._store, options).to_pandas()

    def list_clusters(self) -> pd.DataFrame:
        """List the clusters that `behaviour` stored, the largest first.

        Returns:
            cluster (its number), method, size and description.
        """
        from graphsec.analysis.behaviour.stored import list_clusters

        return list_clusters(self._store).to_pandas()

    def list_cluster_accounts(
        self,
        cluster: int | None = ClusterAccountsOptions.cluster,
        *,
        limit: int | None = ClusterAccountsOptions.limit,
    ) -> pd.DataFrame:
        """List the accounts of the clusters that `behaviour` stored, by cluster and id.

        Args:
            cluster: A cluster's number. By default, all clusters are listed.
            limit: The maximum number of accounts from each cluster; the subset is arbitrary.

        Returns:
            network, id, handle, cluster, unusual, horizontal_score, vertical_score and reason.
        """
        from graphsec.analysis.behaviour.stored import list_cluster_accounts

        options = ClusterAccountsOptions.parse(cluster=cluster, limit=limit)
        return list_cluster_accounts(self._store, options).to_pandas()

    def list_unusual_accounts(self, *, limit: int | None = ListOptions.limit) -> pd.DataFrame:
        """List the accounts that `behaviour` stored as unusual, by descending score.

        Args:
            limit: The maximum number of rows.

        Returns:
            The columns of `list_cluster_accounts`.
        """
        from graphsec.analysis.behaviour.stored import list_unusual_accounts

        return list_unusual_accounts(self._store, ListOptions.parse(limit=limit)).to_pandas()

    def list_topics(self) -> pd.DataFrame:
        """List the stored topics, from `topics` or from labels, the largest first.

        Returns:
            uid, name, method (lda or trained), security, posts (their count) and words.
        """
        from graphsec.analysis.topics.stored import list_topics

        return list_topics(self._store).to_pandas()

    def list_topic_posts(
        self,
        topic: str | int,
        *,
        distinct: bool = TopicPostsOptions.distinct,
        limit: int | None = TopicPostsOptions.limit,
    ) -> pd.DataFrame:
        """List the posts of a stored topic, by descending score.

        Args:
            topic: A topic's uid or name, or its number in the result of `topics`.
            distinct: Keep one post for each text, among the best 50 * `limit` posts.
            limit: The maximum number of rows.

        Returns:
            score, and the columns of `get_posts`.
        """
        from graphsec.analysis.topics.stored import list_topic_posts

        options = TopicPostsOptions.parse(topic=topic, distinct=distinct, limit=limit)
        return list_topic_posts(self._store, options).to_pandas()

    def list_links(
        self,
        status: str | Sequence[str] = LinkListOptions.status,
        *,
        limit: int | None = LinkListOptions.limit,
    ) -> pd.DataFrame:
        """List the stored account links: proposals by descending score, verdicts latest first.

        Args:
            status: Any of proposed, seed, accepted and rejected. By default, all.
            limit: The maximum number of rows.

        Returns:
            Both accounts' network, id and handle, and status, score, method and location_check.
        """
        from graphsec.analysis.linking.stored import list_links

        options = LinkListOptions.parse(status=status, limit=limit)
        return list_links(self._store, options).to_pandas()

    def get_posts(self, uids: str | Sequence[str]) -> pd.DataFrame:
        """Return posts with their authors, in the order of `uids`.

        Args:
            uids: The posts, each as `network:id`. Unknown uids are skipped.

        Returns:
            uid, network, id, account (the author's uid), author (its handle, or else its id),
            created_at, text, url, kind, parent, descendants, event, flag, lat, lon and
            author_location.
        """
        from graphsec.store.stored import get_posts

        return get_posts(self._store, parse_option("uids", uids, tuple[str, ...])).to_pandas()

    def get_accounts(self, uids: str | Sequence[str]) -> pd.DataFrame:
        """Return accounts with their stored results, in the order of `uids`.

        Args:
            uids: The accounts, each as `network:id`. Unknown uids are skipped.

        Returns:
            uid, the profile's columns, post_count, follower_count and following_count (as loaded,
            not as the platform reports them), flags, unusual_reason, cluster_description, and
            links (the uid and status of each link that is not rejected).
        """
        from graphsec.store.stored import get_accounts

        return get_accounts(self._store, parse_option("uids", uids, tuple[str, ...])).to_pandas()

    def list_account_posts(
        self, account: str | int, *, limit: int | None = AccountPostsOptions.limit
    ) -> pd.DataFrame:
        """List an account's posts that have text, the latest first.

        Args:
            account: `network:id`, or an id that only one network has.
            limit: The maximum number of rows.

        Returns:
            The columns of `get_posts`.
        """
        from graphsec.store.stored import list_account_posts

        options = AccountPostsOptions.parse(account=account, limit=limit)
        return list_account_posts(self._store, options).to_pandas()

    def list_runs(
        self,
        command: str | None = RunListOptions.command,
        *,
        limit: int | None = RunListOptions.limit,
    ) -> pd.DataFrame:
        """List the recorded loads and analyses, the latest first.

        Args:
            command: The command whose runs to list, such as "load". By default, all.
            limit: The maximum number of rows.

        Returns:
            command, status, started_at, finished_at, files (the first three), file_count, and
            parameters and counts as JSON.
        """
        from graphsec.store.stored import list_runs

        options = RunListOptions.parse(command=command, limit=limit)
        return list_runs(self._store, options).to_pandas()

    def get_revision(self) -> str:
        """Return a cache key that changes when a run ends, or the node or edge count changes."""
        from graphsec.store.stored import get_revision

        return get_revision(self._store)

    def topics(
        self,
        count: int = TopicsOptions.count,
        *,
        security_words: str | os.PathLike[str] | Sequence[str] | None = (
            TopicsOptions.security_words
        ),
        seed: int = TopicsOptions.seed,
    ) -> pd.DataFrame:
        """Fit LDA topics, which needs no labels, and assign each post its dominant topic.

        Args:
            count: The number of topics.
            security_words: The words that mark a topic as security-related, as a list or a file.
                The default is the editable `security_words.txt` in the workspace.
            seed: The random seed of the initialisation.

        Returns:
            A row per topic, with its name, top words, security flag, post count and trend.
        """
        from graphsec.analysis.topics.pipeline import discover_topics

        options = TopicsOptions.parse(count=count, security_words=security_words, seed=seed)
        return discover_topics(self._store, options).to_pandas()

    def trends(self, by: str = TrendsOptions.by) -> pd.DataFrame:
        """Count the posts of each stored topic over time.

        Args:
            by: The period: hour, day, week, month or year, in UTC.

        Returns:
            A row for each topic and period that has posts, with their number and `share`.
        """
        from graphsec.analysis.topics.trends import read_trends

        return read_trends(self._store, TrendsOptions.parse(by=by)).to_pandas()

    def search(
        self,
        words: str,
        *,
        at: str | date | None = SearchOptions.at,
        near: tuple[float, float] | None = SearchOptions.near,
        since: str | date | None = SearchOptions.since,
        until: str | date | None = SearchOptions.until,
        expand: bool = SearchOptions.expand,
        limit: int = SearchOptions.limit,
        features: bool = SearchOptions.features,
    ) -> pd.DataFrame:
        """Search the posts' texts, and rank the matches by text, spread, time and location.

        Args:
            words: Words and "quoted phrases". A post must contain one, or a related word.
            at: Rank posts higher the closer they are to this time.
            near: Rank posts higher the closer they are to this latitude and longitude.
            since: Exclude earlier posts, and undated ones.
            until: Exclude later posts, and undated ones.
            expand: Add related words to the query, by pseudo-relevance feedback.
            limit: The maximum number of posts.
            features: Add a column for each ranking feature.

        Returns:
            A row per post, by descending `score`.
        """
        from graphsec.analysis.search.pipeline import search_posts

        options = SearchOptions.parse(
            words=words,
            at=at,
            near=near,
            since=since,
            until=until,
            expand=expand,
            limit=limit,
            features=features,
        )
        return search_posts(self._store, options).to_pandas()

    def learn_search(self, labels: str | Path | pd.DataFrame | pl.DataFrame) -> LearningResult:
        """Learn the ranking weights of `search`, and save them in the workspace.

        Args:
            labels: A table with the columns query, network, id and relevance (0 for irrelevant;
                higher is better). The optional columns at, lat and lon give the search's target
                time and location.

        Returns:
            The weights, and the nDCG@10 before and after learning.
        """
        from graphsec.analysis.search.weight_learning import learn_weights
        from graphsec.ingest.sources import read_table

        # Each row identifies a post, and the posts table keeps custom columns.
        return learn_weights(self._store, read_table(labels, "posts"))

    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, /, **keyword_parameters: Any
    ) -> pd.DataFrame:
        """Run Cypher, or a named query.

        Args:
            cypher: The Cypher, or a name from `queries`.
            parameters: The query's parameters. Never format values into `cypher`.
            keyword_parameters: Further parameters, which override those in `parameters`.

        Returns:
            One row per record. A node is a dict of its properties that also has `labels`, and a
            relationship is one that also has `type`.
        """
        from graphsec.store.named_queries import run_query

        return run_query(
            self._store,
            parse_option("cypher", cypher, str),
            parse_option("parameters", parameters or {}, dict[str, Any]) | keyword_parameters,
        )

    def queries(self) -> pd.DataFrame:
        """List the named queries.

        Returns:
            Each query's `section`, `name`, `question`, and `parameters` with their defaults.
        """
        from graphsec.store.named_queries import list_named_queries

        return list_named_queries()

    def browser(self, open: bool = BrowserOptions.open) -> dict[str, str]:
        """Start the workspace's Neo4j, whose Browser shows a guide to the graph after login.

        Args:
            open: Whether to open Neo4j Browser in a web browser.

        Returns:
            The same as `start`.
        """
        from graphsec.workspace.lifecycle import start_browser

        return start_browser(self._store, BrowserOptions.parse(open=open))

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        format: str | None = ExportOptions.format,
        table: str | None = ExportOptions.table,
        pseudonymise: bool = ExportOptions.pseudonymise,
        key_file: str | os.PathLike[str] | None = ExportOptions.key_file,
        text: bool = ExportOptions.text,
        posts: str | Sequence[str] = SelectionOptions.posts,
        accounts: str | Sequence[str] = SelectionOptions.accounts,
        query: str | None = SelectionOptions.query,
        parameters: Mapping[str, Any] | None = SelectionOptions.parameters,
        network: str | None = SelectionOptions.network,
        event: str | None = SelectionOptions.event,
        label: str | None = SelectionOptions.label,
        since: str | date | None = SelectionOptions.since,
        until: str | date | None = SelectionOptions.until,
    ) -> ExportResult:
        """Write the graph, or a selection, in the format of the extension of `path`.

        The selection is the union of `posts`, `accounts` and `query`, or else the entire graph,
        filtered by `network`, `event`, `label`, `since` and `until`.

        Args:
            path: A new directory, .zip or .xlsx for the standard tables; .graphml or .gexf for a
                graph file; .geojson for positions; .html for a case report.
            format: The format of the tables in a directory or .zip: csv (the default), tsv, jsonl
                or parquet.
            table: Write only this standard table, to a file such as posts.csv.
            pseudonymise: Replace ids, handles and URLs with keyed hashes, and round coordinates.
            key_file: The secret key for `pseudonymise`. The default is the workspace's key.
            text: Include the posts' texts and the accounts' bios.
            posts: Select the trees that contain these posts.
            accounts: Select these accounts, their linked and coordinated accounts, and the posts
                of all of them.
            query: Select the users and posts that this named query or Cypher returns.
            parameters: The parameters of `query`.
            network: Keep only this network.
            event: Keep only the posts of this event.
            label: Keep only the posts and accounts with this label, in any task.
            since: Keep only the posts at or after this time.
            until: Keep only the posts before this time.

        Returns:
            The output path, and the numbers of users and posts.
        """
        from graphsec.exports.exporter import export_graph

        options = ExportOptions.parse(
            path=path,
            format=format,
            table=table,
            pseudonymise=pseudonymise,
            key_file=key_file,
            text=text,
            posts=posts,
            accounts=accounts,
            query=query,
            parameters=parameters,
            network=network,
            event=event,
            label=label,
            since=since,
            until=until,
        )
        return export_graph(self._store, options)

    def to_networkx(
        self,
        relationships: Iterable[str] | None = NetworkxOptions.relationships,
        *,
        posts: str | Sequence[str] = SelectionOptions.posts,
        accounts: str | Sequence[str] = SelectionOptions.accounts,
        query: str | None = SelectionOptions.query,
        parameters: Mapping[str, Any] | None = SelectionOptions.parameters,
        network: str | None = SelectionOptions.network,
        event: str | None = SelectionOptions.event,
        label: str | None = SelectionOptions.label,
        since: str | date | None = SelectionOptions.since,
        until: str | date | None = SelectionOptions.until,
    ) -> nx.MultiDiGraph:
        """Convert the graph, or a selection as in `export`, to networkx.

        Args:
            relationships: Keep only these relationship types, such as ["FOLLOWS"], and the node
                types at their endpoints.
            posts: Select the trees that contain these posts.
            accounts: Select these accounts, their linked and coordinated accounts, and the posts
                of all of them.
            query: Select the users and posts that this named query or Cypher returns.
            parameters: The parameters of `query`.
            network: Keep only this network.
            event: Keep only the posts of this event.
            label: Keep only the posts and accounts with this label, in any task.
            since: Keep only the posts at or after this time.
            until: Keep only the posts before this time.

        Returns:
            A graph keyed by uid, with `node_type`, `edge_type` and all properties as attributes.
        """
        from graphsec.exports.to_networkx import build_networkx_graph

        options = NetworkxOptions.parse(
            relationships=relationships,
            posts=posts,
            accounts=accounts,
            query=query,
            parameters=parameters,
            network=network,
            event=event,
            label=label,
            since=since,
            until=until,
        )
        return build_networkx_graph(self._store, options)

    def to_pyg(
        self,
        relationships: Iterable[str] | None = PygOptions.relationships,
        task: str | None = PygOptions.task,
        *,
        posts: str | Sequence[str] = SelectionOptions.posts,
        accounts: str | Sequence[str] = SelectionOptions.accounts,
        query: str | None = SelectionOptions.query,
        parameters: Mapping[str, Any] | None = SelectionOptions.parameters,
        network: str | None = SelectionOptions.network,
        event: str | None = SelectionOptions.event,
        label: str | None = SelectionOptions.label,
        since: str | date | None = SelectionOptions.since,
        until: str | date | None = SelectionOptions.until,
    ) -> HeteroData:
        """Convert the graph, or a selection as in `export`, to PyTorch Geometric.

        Args:
            relationships: Keep only these relationship types, such as ["FOLLOWS"], and the node
                types at their endpoints.
            task: Add this task's verdicts as `y`: an index into `classes`, or -1 for no verdict.
            posts: Select the trees that contain these posts.
            accounts: Select these accounts, their linked and coordinated accounts, and the posts
                of all of them.
            query: Select the users and posts that this named query or Cypher returns.
            parameters: The parameters of `query`.
            network: Keep only this network.
            event: Keep only the posts of this event.
            label: Keep only the posts and accounts with this label, in any task.
            since: Keep only the posts at or after this time.
            until: Keep only the posts before this time.

        Returns:
            A `HeteroData` in which each node type has a `uid` list, and log-scaled counts in `x`.
        """
        from graphsec.exports.to_pyg import build_hetero_data

        options = PygOptions.parse(
            relationships=relationships,
            task=task,
            posts=posts,
            accounts=accounts,
            query=query,
            parameters=parameters,
            network=network,
            event=event,
            label=label,
            since=since,
            until=until,
        )
        return build_hetero_data(self._store, options)

    def to_gensim(
        self,
        *,
        posts: str | Sequence[str] = SelectionOptions.posts,
        accounts: str | Sequence[str] = SelectionOptions.accounts,
        query: str | None = SelectionOptions.query,
        parameters: Mapping[str, Any] | None = SelectionOptions.parameters,
        network: str | None = SelectionOptions.network,
        event: str | None = SelectionOptions.event,
        label: str | None = SelectionOptions.label,
        since: str | date | None = SelectionOptions.since,
        until: str | date | None = SelectionOptions.until,
    ) -> tuple[Corpus, dict[int, str]]:
        """Convert the posts, or a selection as in `export`, to a streamed bag-of-words corpus.

        gensim need not be installed.

        Args:
            posts: Select the trees that contain these posts.
            accounts: Select these accounts, their linked and coordinated accounts, and the posts
                of all of them.
            query: Select the users and posts that this named query or Cypher returns.
            parameters: The parameters of `query`.
            network: Keep only this network.
            event: Keep only the posts of this event.
            label: Keep only the posts and accounts with this label, in any task.
            since: Keep only the posts at or after this time.
            until: Keep only the posts before this time.

        Returns:
            The `corpus` and `id2word` arguments of gensim's models. `corpus.uids` identifies the
            post of each document.
        """
        from graphsec.exports.to_gensim import build_corpus

        options = SelectionOptions.parse(
            posts=posts,
            accounts=accounts,
            query=query,
            parameters=parameters,
            network=network,
            event=event,
            label=label,
            since=since,
            until=until,
        )
        corpus = build_corpus(self._store, options)
        return corpus, corpus.vocabulary
