"""The evidence for and against one pair of accounts."""

from dataclasses import dataclass
from html import escape

import pandas as pd
import polars as pl
from rapidfuzz import fuzz, utils

from graphsec.analysis.identity_clusters import read_links
from graphsec.analysis.linking.links import orient_links, read_account_pair, select_seed_links
from graphsec.analysis.linking.location_check import LocationChecker
from graphsec.analysis.linking.network import PROFILE_SCHEMA
from graphsec.options.linking import LocationOptions
from graphsec.store import Store
from graphsec.store.client import Row

MAX_COLOCATIONS = 1_000
MAX_COMPARED_LENGTH = 2_000  # characters of a profile field
MAX_HTML_ROWS = 20

_SCORED_STATUS_SCHEMA = {"status": pl.String(), "score": pl.Float64()}
_NEIGHBOUR_SCHEMA = (
    dict.fromkeys(("id_a", "handle_a", "id_b", "handle_b"), pl.String()) | _SCORED_STATUS_SCHEMA
)
_MATCH_SCHEMA = dict.fromkeys(("account", "other", "handle"), pl.String()) | _SCORED_STATUS_SCHEMA
_EVIDENCE_SCHEMA = {"evidence": pl.String, "weight": pl.Float64}


@dataclass(frozen=True)
class Explanation:
    """The evidence for one pair of accounts.

    `evidence` dates from the run that scored the pair. The other tables show the current graph.

    Attributes:
        a: The first account's uid.
        b: The second account's uid.
        status: The link's status, `candidate` if the pair was only scored, or else `unscored`.
        score: The probability that the accounts belong to one person.
        method: The method that scored the pair.
        similarity: The similarity, if the method is ego.
        location_check: `confirmed`, `contradicted` or `unknown`.
        evidence: Each feature group's contribution to the log-odds, relative to a mean false pair.
        friends: The links that join a neighbour of `a` to a neighbour of `b`.
        colocations: The accounts' simultaneous positions, and their distances.
        profiles: Both values of each profile field, and their similarity.
        runners_up: The other links and candidates of either account.
    """

    a: str
    b: str
    status: str
    score: float | None
    method: str | None
    similarity: int | None
    location_check: str
    evidence: pd.DataFrame
    friends: pd.DataFrame
    colocations: pd.DataFrame
    profiles: pd.DataFrame
    runners_up: pd.DataFrame

    @property
    def headline(self) -> str:
        """A one-line summary of the scalar attributes."""
        parts = [
            self.status,
            self.score is not None and f"score {self.score:.3f}",
            self.method and f"method {self.method}",
            self.similarity and f"similarity {self.similarity}",
            f"location {self.location_check}",
        ]
        return f"{self.a} and {self.b}: {', '.join(part for part in parts if part)}."

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The non-empty tables, by title."""
        tables = {
            "How much each kind of evidence counted, in log-odds": self.evidence,
            "Shared linked friends": self.friends,
            "Positions at the same times": self.colocations,
            "Profiles": self.profiles,
            "Runners-up": self.runners_up,
        }
        return {title: table for title, table in tables.items() if len(table)}

    def __repr__(self) -> str:
        return f"<Explanation of {self.headline.removesuffix('.')}>"

    def _repr_html_(self) -> str:
        sections = (
            f"<h4>{title}</h4>{table.to_html(index=False, max_rows=MAX_HTML_ROWS, escape=True)}"
            for title, table in self.tables.items()
        )
        return f"<p>{escape(self.headline)}</p>{''.join(sections)}"


def explain_pair(store: Store, a: str, b: str) -> Explanation:
    """Return the evidence for the accounts named `a` and `b`, which need not be linked."""
    nodes, uids, profiles, matches = read_account_pair(store, a, b)
    link = next((match for match in matches if match["other"] in uids), {})
    competing_matches = pl.DataFrame(
        [match for match in matches if match["other"] not in uids], _MATCH_SCHEMA
    ).unique(["account", "other"], keep="first", maintain_order=True)
    weights = list(zip(link.get("evidence") or [], link.get("weights") or [], strict=False))
    evidence = pl.DataFrame(weights, _EVIDENCE_SCHEMA, orient="row")

    networks = [profile["network"] for profile in profiles]
    seeds = select_seed_links(orient_links(read_links(store), *networks))
    checker = LocationChecker(store, LocationOptions(), seeds)
    location_check, colocations = checker.compare_positions(nodes[0], nodes[1], MAX_COLOCATIONS)
    neighbours = store.read_rows("linking/get_common_neighbours", uid_a=uids[0], uid_b=uids[1])
    return Explanation(
        a=uids[0],
        b=uids[1],
        status=link.get("status", "unscored"),
        score=link.get("score"),
        method=link.get("method"),
        similarity=link.get("similarity"),
        location_check=location_check,
        evidence=evidence.sort("weight", descending=True).to_pandas(),
        friends=pl.DataFrame(neighbours, _NEIGHBOUR_SCHEMA).to_pandas(),
        colocations=colocations.to_pandas(),
        profiles=_compare_profiles(*profiles),
        runners_up=competing_matches.to_pandas(),
    )


def _compare_profiles(a: Row, b: Row) -> pd.DataFrame:
    rows = [
        (field, a[field], b[field], _compute_similarity(a[field], b[field]))
        for field in PROFILE_SCHEMA
        if a[field] or b[field]
    ]
    return pd.DataFrame(rows, columns=["field", "a", "b", "similarity"])


def _compute_similarity(a: str | None, b: str | None) -> float | None:
    """Return the token sort ratio in [0, 1], which ignores case and word order."""
    if not (a and b):
        return None
    percentage = fuzz.token_sort_ratio(
        a[:MAX_COMPARED_LENGTH], b[:MAX_COMPARED_LENGTH], processor=utils.default_process
    )
    return round(percentage / 100, 2)
