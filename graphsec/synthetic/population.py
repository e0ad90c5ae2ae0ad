"""Generate people, their accounts and profiles, and the follow graph of each network."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.random import Generator

from graphsec.synthetic import sampling
from graphsec.synthetic.vocabulary import HANDLE_NOUNS, INTERESTS, TOWNS

NETWORKS = ("synthetic-a", "synthetic-b")
PEAK_HOURS = np.array([7, 12, 17, 22])  # indexed by persona
COMMUNITY_SIZE = 40
EDGES_PER_PERSON = 12


@dataclass(frozen=True)
class People:
    """Parallel arrays, indexed by person. A community is a range of `COMMUNITY_SIZE` indices."""

    popularity: np.ndarray
    activity: np.ndarray
    town: np.ndarray  # index into TOWNS
    home: np.ndarray  # latitude and longitude
    persona: np.ndarray
    is_spammer: np.ndarray
    accounts: np.ndarray  # the index of the person's account on each network, or -1

    def __len__(self) -> int:
        return len(self.town)


@dataclass(frozen=True)
class Accounts:
    """Parallel arrays, indexed by account."""

    person: np.ndarray
    network: np.ndarray  # index into NETWORKS
    id: pl.Series

    def __len__(self) -> int:
        return len(self.person)

    def get_keys(self, indices: np.ndarray, id_column: str = "id") -> pl.DataFrame:
        """Return the columns `network` and `id_column` for the accounts at `indices`."""
        networks = sampling.gather_words(NETWORKS, self.network[indices])
        return pl.DataFrame({"network": networks, id_column: self.id.gather(indices)})

    def get_uid(self, index: int) -> str:
        return f"{NETWORKS[self.network[index]]}:{self.id[int(index)]}"


def generate_population(rng: Generator, count: int, overlap: float) -> tuple[People, Accounts]:
    """Generate `count` people. The fraction `overlap` is on both networks, and the rest on one."""
    rank = rng.permutation(count)
    is_on_both = rank < round(overlap * count)
    has_account = np.column_stack([is_on_both | (rank % 2 == network) for network in (0, 1)])
    person, network = np.nonzero(has_account)
    account_indices = np.full((count, 2), -1)
    account_indices[person, network] = np.arange(len(person))

    town = np.arange(count) // COMMUNITY_SIZE % len(TOWNS)
    # The towns are in the open Pacific, so that no position is a real address.
    centres = np.column_stack([-30.0 - 2 * (town % 2), -130.0 + 3 * town])
    people = People(
        popularity=np.minimum(rng.pareto(1.3, count) + 1, count / 10),
        activity=rng.lognormal(0, 0.7, count),
        town=town,
        home=centres + rng.normal(0, 0.15, (count, 2)),
        persona=rng.integers(len(PEAK_HOURS), size=count),
        is_spammer=rng.permutation(count) < 0.08 * count,
        accounts=account_indices,
    )
    return people, Accounts(person, network, sampling.sample_ids(rng, "u", len(person)))


def generate_follows(rng: Generator, people: People) -> np.ndarray:
    """Generate distinct (source, target) pairs of account indices, sorted by target.

    Each network samples 70% of one latent graph of people, and adds 10% independent edges.
    """
    edge_count = EDGES_PER_PERSON * len(people)
    latent_edges = _sample_edges(rng, people, edge_count)
    edges_by_network = []
    for network in (0, 1):
        shared_edges = latent_edges[rng.random(len(latent_edges)) < 0.7]
        person_edges = np.concatenate([shared_edges, _sample_edges(rng, people, edge_count // 10)])
        edges_by_network.append(people.accounts[person_edges, network])
    edges = pl.DataFrame(
        np.concatenate(edges_by_network), schema=["source", "target"], orient="row"
    )
    is_valid = (pl.min_horizontal("source", "target") >= 0) & (pl.col("source") != pl.col("target"))
    return edges.filter(is_valid).unique().sort("target", "source").to_numpy()


def generate_users(
    rng: Generator, people: People, accounts: Accounts, follows: np.ndarray
) -> pl.DataFrame:
    """Generate the users table, in account order. Spammers' accounts tend to be newer."""
    count = len(accounts)
    tags = _generate_interests(rng, people, accounts)
    bios = "Synthetic. Likes " + tags.list.join(", ")
    towns = sampling.gather_words(TOWNS, people.town[accounts.person])
    age_days = rng.lognormal(np.where(people.is_spammer[accounts.person], 4.5, 6.5), 0.8)
    return (
        accounts.get_keys(np.arange(count))
        .hstack(_generate_names(rng, people, accounts))
        .with_columns(
            bio=sampling.apply_mask(bios, rng.random(count) < 0.7),
            location=sampling.apply_mask(towns, rng.random(count) < 0.6),
            url=pl.format("https://{}.example/{}", "network", "handle"),
            created_at=sampling.convert_to_timestamps(-np.minimum(age_days, 5000) * sampling.DAY),
            followers=np.bincount(follows[:, 1], minlength=count),
            following=np.bincount(follows[:, 0], minlength=count),
            tags=tags,
        )
    )


def _sample_edges(rng: Generator, people: People, count: int) -> np.ndarray:
    """Sample `count` edges between people, and reciprocate 40% of the intra-community ones.

    Sources are weighted by activity and targets by popularity. 65% of the targets are sampled from
    the source's community.
    """
    source = sampling.sample_weighted(rng, people.activity * (1 + people.is_spammer), count)
    target_weights = people.popularity / (1 + 2 * people.is_spammer)
    cumulative_weights = np.concatenate([[0], np.cumsum(target_weights)])
    is_local = rng.random(count) < 0.65
    start = np.where(is_local, source // COMMUNITY_SIZE * COMMUNITY_SIZE, 0)
    stop = np.where(is_local, np.minimum(start + COMMUNITY_SIZE, len(people)), len(people))
    samples = rng.uniform(cumulative_weights[start], cumulative_weights[stop])
    target = np.searchsorted(cumulative_weights, samples, side="right") - 1
    edges = np.column_stack([source, target])
    return np.concatenate([edges, edges[is_local & (rng.random(count) < 0.4), ::-1]])


def _generate_names(rng: Generator, people: People, accounts: Accounts) -> pl.DataFrame:
    """Generate each account's `handle` and `name`. For 25% they are independent of the person."""
    count, name_count = len(accounts), len(people) + len(accounts)
    name_index = np.where(rng.random(count) < 0.25, len(people) + np.arange(count), accounts.person)
    components = pl.DataFrame(
        {
            "word": sampling.sample_pseudowords(rng, name_count).gather(name_index),
            "noun": sampling.sample_words(rng, HANDLE_NOUNS, name_count).gather(name_index),
            "number": rng.integers(100, size=count),
            "style": rng.integers(5, size=count),
            "network": accounts.network,
        }
    )
    handle = (
        pl.when(pl.col("style") == 0)
        .then(pl.format("{}{}{}", "word", "noun", "number"))
        .when(pl.col("style") == 1)
        .then(pl.format("{}_{}", "noun", "word"))
        .otherwise(pl.format("{}{}", "word", "noun"))
    )
    duplicate_index = pl.int_range(pl.len()).over("network", "handle")
    return components.with_columns(handle=handle).select(
        handle=pl.when(duplicate_index > 0)
        .then(pl.format("{}_{}", "handle", duplicate_index))
        .otherwise("handle"),
        name=pl.format("{} {}", "word", "noun").str.to_titlecase(),
    )


def _generate_interests(rng: Generator, people: People, accounts: Accounts) -> pl.Series:
    """Give each account its community's interest and two of its person's, with 30% noise."""
    person_interests = rng.integers(len(INTERESTS), size=(len(people), 3))
    person_interests[:, 0] = np.arange(len(people)) // COMMUNITY_SIZE % len(INTERESTS)
    interests = person_interests[accounts.person]
    is_noise = rng.random(interests.shape) < 0.3
    interests[is_noise] = rng.integers(len(INTERESTS), size=is_noise.sum())
    columns = [sampling.gather_words(INTERESTS, column) for column in interests.T]
    return pl.select(pl.concat_list(columns).list.unique(maintain_order=True)).to_series()
