"""Assemble a synthetic world: the standard tables, and their ground truth.

A seed must always give the same data, so the order of the calls to each generator is fixed.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.random import Generator

from graphsec.errors import InputError
from graphsec.schema.tables import POSTS, build_uid
from graphsec.schema.tasks import SUSPECT, TASKS
from graphsec.synthetic import activity, population, sampling, scenarios, texts, trees
from graphsec.synthetic.population import NETWORKS, PEAK_HOURS, Accounts, People
from graphsec.synthetic.scenarios import GROUP_SIZE, STORY_PARTICIPANT_COUNT, Story
from graphsec.utils.arrays import find_roots_and_depths

MIN_PEOPLE = 50
PARTICIPANT_COUNT = STORY_PARTICIPANT_COUNT + GROUP_SIZE + 1  # the last is the hijacked person
GROUP_TARGET_COUNT = 12


@dataclass(frozen=True)
class World:
    """Standard tables to load, and the expected results of analysing them.

    Attributes:
        tables: users, follows, posts, checkins, visits and links. Of the ground truth, they contain
            only the seeds, as the links table.
        identities: Every pair of accounts of one person: network_a, id_a, network_b, id_b.
        cascades: The metrics of each tree: network, root, size, depth, max_breadth, forwarders,
            reach.
        labels: The labels of every task, shuffled: network, id, label, task.
        personas: Each account's behaviour cluster, which sets its peak hour and its preferred
            visit category: network, id, persona.
        story: The cross-network story, if it is enabled.
        group: The uids of the coordinated accounts.
        hijacked: The uid of the hijacked account, if it is enabled.
    """

    tables: dict[str, pl.DataFrame]
    identities: pl.DataFrame
    cascades: pl.DataFrame
    labels: pl.DataFrame
    personas: pl.DataFrame
    story: Story | None
    group: frozenset[str]
    hijacked: str | None

    @property
    def seeds(self) -> pl.DataFrame:
        return self.tables["links"]

    @property
    def hidden(self) -> pl.DataFrame:
        """The held-out identities: those that are not seeds."""
        return self.identities.join(self.seeds, on="id_a", how="anti", maintain_order="left")

    def split(self, task: str, train_share: float = 0.7) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return the labels of `task` as (train, test), with the fraction `train_share` first."""
        labels = self.labels.filter(pl.col("task") == task)
        train_count = round(train_share * len(labels))
        return labels[:train_count], labels[train_count:]


def world(
    people: int = 1000,
    seed: int = 0,
    *,
    posts: int | None = None,
    checkins: int | None = None,
    visits: int | None = None,
    overlap: float = 0.75,
    seed_share: float = 0.2,
    story: bool = True,
    group: bool = True,
    hijack: bool = True,
) -> World:
    """Generate a world. The result is a deterministic function of the arguments.

    Args:
        people: The number of people.
        seed: The random seed.
        posts: The number of posts, by default 8 per person. The scenarios add up to 240.
        checkins: The approximate number of check-ins, by default 8 per person.
        visits: The approximate number of visits, by default 16 per person.
        overlap: The fraction of the people who have an account on both networks.
        seed_share: The fraction of those people whose accounts are linked as seeds.
        story: Whether to add a story that crosses the networks.
        group: Whether to add a coordinated group.
        hijack: Whether to add a hijacked account.
    """
    if people < MIN_PEOPLE or overlap * people < PARTICIPANT_COUNT:
        raise InputError(
            f"A world needs at least {MIN_PEOPLE} people, {PARTICIPANT_COUNT} of them on both "
            f"networks; got `people={people}` and `overlap={overlap}`."
        )
    post_count = 8 * people if posts is None else posts
    checkin_count = 8 * people if checkins is None else checkins
    visit_count = 16 * people if visits is None else visits
    # Independent streams, so that the size of one table does not affect the others.
    rng, post_rng, checkin_rng, visit_rng = np.random.default_rng(seed).spawn(4)

    persons, accounts = population.generate_population(rng, people, overlap)
    follows = population.generate_follows(rng, persons)
    users = population.generate_users(rng, persons, accounts, follows)
    account_pairs = rng.permutation(persons.accounts[(persons.accounts >= 0).all(axis=1)])
    # The carrier is row 0 and therefore a seed, so a trace identifies it without any linking.
    story_participants = account_pairs[:STORY_PARTICIPANT_COUNT]
    group_members = account_pairs[STORY_PARTICIPANT_COUNT : PARTICIPANT_COUNT - 1, 0]
    hijacked_account = account_pairs[PARTICIPANT_COUNT - 1, 0]

    forest = trees.generate_forest(post_rng, persons, accounts, follows, post_count)
    post_rows = texts.generate_posts(post_rng, persons, accounts, forest)
    builder = scenarios.PostBuilder(start_index=len(post_rows))
    story_indices = scenarios.add_story(builder, story_participants) if story else None
    if group:
        targets = _select_group_targets(post_rows, accounts)
        scenarios.add_coordinated_group(post_rng, builder, group_members, targets)
    if hijack:
        peak_hour = PEAK_HOURS[persons.persona[accounts.person[hijacked_account]]]
        scenarios.add_hijack(post_rng, builder, hijacked_account, peak_hour)
    post_rows = post_rows.vstack(pl.DataFrame(builder.rows, post_rows.schema))
    post_rows = _assign_ids(post_rng, post_rows, accounts)

    identities = _build_identities(accounts, account_pairs)
    seeds = identities.head(round(seed_share * len(account_pairs)))
    tables = {
        "users": users,
        "follows": accounts.get_keys(follows[:, 0], "source").with_columns(
            target=accounts.id[follows[:, 1]]
        ),
        "posts": _build_posts_table(post_rows),
        "checkins": activity.generate_checkins(checkin_rng, persons, accounts, checkin_count),
        "visits": activity.generate_visits(visit_rng, persons, accounts, visit_count),
        "links": seeds.with_columns(status=pl.lit("seed")),
    }
    user_keys = users.select("network", "id")
    return World(
        tables={name: _shuffle_rows(rows, seed) for name, rows in tables.items()},
        identities=identities,
        cascades=_compute_cascade_metrics(post_rows),
        labels=_shuffle_rows(_build_labels(post_rows, user_keys, persons, accounts), seed),
        personas=user_keys.with_columns(persona=persons.persona[accounts.person]),
        story=(
            _build_story(post_rows, story_indices, accounts, carrier=story_participants[0])
            if story_indices
            else None
        ),
        group=frozenset(map(accounts.get_uid, group_members) if group else ()),
        hijacked=accounts.get_uid(hijacked_account) if hijack else None,
    )


def _shuffle_rows(rows: pl.DataFrame, seed: int) -> pl.DataFrame:
    return rows[np.random.default_rng([seed, len(rows)]).permutation(len(rows))]


def _select_group_targets(post_rows: pl.DataFrame, accounts: Accounts) -> pl.DataFrame:
    """Return the roots on the first network that the coordinated group reposts."""
    is_on_first_network = accounts.network[post_rows["account"].to_numpy()] == 0
    roots = post_rows.with_row_index("row_index").filter(is_on_first_network, pl.col("parent") < 0)
    return roots.head(GROUP_TARGET_COUNT)


def _assign_ids(rng: Generator, post_rows: pl.DataFrame, accounts: Accounts) -> pl.DataFrame:
    """Replace row indices with random ids, and add each post's author, root, depth and time."""
    ids, parent = sampling.sample_ids(rng, "p", len(post_rows)), post_rows["parent"].to_numpy()
    root, depth = find_roots_and_depths(parent, np.ones_like(parent))
    authors = accounts.get_keys(post_rows["account"].to_numpy(), "author")
    return post_rows.hstack(authors).with_columns(
        id=ids,
        parent=sampling.apply_mask(ids.gather(parent), parent >= 0),
        root=ids.gather(root),
        depth=depth,
        created_at=sampling.convert_to_timestamps(post_rows["seconds"].to_numpy()),
    )


def _build_posts_table(post_rows: pl.DataFrame) -> pl.DataFrame:
    list_columns = [
        pl.when(pl.col(name).is_not_null()).then(pl.concat_list(name))
        for name in ("links", "hashtags", "media")
    ]
    url = pl.format("https://{}.example/p/{}", "network", "id")
    posts = post_rows.with_columns(*list_columns, url=url)
    return posts.select(name for name in POSTS.columns if name in posts.columns)


def _build_identities(accounts: Accounts, account_pairs: np.ndarray) -> pl.DataFrame:
    return pl.select(
        network_a=pl.lit(NETWORKS[0]),
        id_a=accounts.id.gather(account_pairs[:, 0]),
        network_b=pl.lit(NETWORKS[1]),
        id_b=accounts.id.gather(account_pairs[:, 1]),
    )


def _compute_cascade_metrics(post_rows: pl.DataFrame) -> pl.DataFrame:
    return (
        post_rows.with_columns(breadth=pl.len().over("root", "depth"))
        .group_by("network", "root", maintain_order=True)
        .agg(
            size=pl.len(),
            depth=pl.col("depth").max(),
            max_breadth=pl.col("breadth").max(),
            forwarders=pl.col("parent").filter(pl.col("depth") > 1).n_unique(),
            reach=pl.col("author").n_unique(),
        )
        .cast({pl.UInt32: pl.Int64})
    )


def _build_labels(
    post_rows: pl.DataFrame, user_keys: pl.DataFrame, people: People, accounts: Accounts
) -> pl.DataFrame:
    post_tasks = [task.name for task in TASKS.values() if not task.labels_users]
    post_labels = post_rows.unpivot(
        post_tasks, index=["network", "id"], variable_name="task", value_name="label"
    )
    user_labels = user_keys.with_columns(
        label=texts.get_class_names(SUSPECT, people.is_spammer[accounts.person]),
        task=pl.lit(SUSPECT.name),
    )
    return pl.concat([post_labels.drop_nulls().select(user_labels.columns), user_labels])


def _build_story(
    post_rows: pl.DataFrame, row_indices: range, accounts: Accounts, carrier: np.ndarray
) -> Story:
    uids = post_rows[row_indices.start : row_indices.stop].select(build_uid()).to_series()
    return Story(
        words=scenarios.STORY_WORDS,
        link=scenarios.STORY_LINK,
        origin=uids[0],
        posts=frozenset(uids),
        carrier=(accounts.get_uid(carrier[0]), accounts.get_uid(carrier[1])),
    )
