"""Collect the posts of a story by breadth-first search.

The search expands from the seed posts, and from the posts that repeat their text, links or media.
Their descendants are added last and are not expanded: one reply with a popular link would
otherwise add a large part of the graph.
"""

from collections.abc import Iterator

import polars as pl

from graphsec import progress
from graphsec.analysis.tracing import text_matching
from graphsec.errors import InputError
from graphsec.options.tracing import TraceOptions
from graphsec.schema.tables import TEXT, TEXTS
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes
from graphsec.text.near_duplicates import match_near_duplicates
from graphsec.text.urls import normalise_links

CONTENTS_SCHEMA = {"text": TEXT, "links": TEXTS, "media": TEXTS}
MAX_TEXTS_PER_HOP = 10
HOME_PAGE_PATTERN = r"^https://[^/?#]+$"


def find_seed_posts(store: Store, options: TraceOptions) -> pl.Series:
    """Return the nodes of the root of `post`, or of the posts that contain `link` or `words`."""
    if options.post is not None:
        uid = lookup.resolve_post(store, options.post).uid
        return _find_nodes(store, "cascades/find_root", uid=uid)
    if options.link is not None:
        urls = normalise_links(pl.Series([options.link])).to_list()
        seeds = _find_nodes(store, "tracing/find_posts_by_link", urls=urls)
        if seeds.is_empty():
            seeds = _find_nodes(store, "tracing/find_posts_by_media", urls=[options.link])
    else:
        seeds = text_matching.find_posts_with_words(store, str(options.words))
    if seeds.is_empty():
        hint = "; to match a domain, use the query domain-accounts" if options.link else ""
        raise InputError(f"No post in the graph contains {options.link or options.words!r}{hint}.")
    return seeds


def expand_story(store: Store, seeds: pl.Series, hop_count: int) -> pl.DataFrame:
    """Return each `node` of the story, with the kind of match (`via`) and the `hop` that added it.

    `hop` is 0 for `seeds`, and null for descendants.
    """
    story = frontier = _add_provenance(seeds, "start", 0)
    visited_values: set[str] = set()
    for hop in range(1, hop_count + 1):
        matches = [
            _add_provenance(nodes, via, hop)
            for via, nodes in _iter_matches(store, frontier["node"], visited_values)
        ]
        frontier = (
            pl.concat([story.clear(), *matches])
            .join(story, on="node", how="anti", maintain_order="left")
            .unique("node", keep="first")
        )
        story = pl.concat([story, frontier])
        if frontier.is_empty():
            break
    descendants = _find_nodes(store, "tracing/find_descendants", nodes=story["node"].to_list())
    story = pl.concat([story, _add_provenance(descendants, "tree", None)])
    return story.unique("node", keep="first")


def _iter_matches(
    store: Store, nodes: pl.Series, visited_values: set[str]
) -> Iterator[tuple[str, pl.Series]]:
    """Yield (`via`, nodes) for the posts that repeat a text, link or media URL of `nodes`.

    Values in `visited_values` are skipped, and all others are added to it.
    """
    contents = read_nodes(store, "tracing/get_contents", CONTENTS_SCHEMA, nodes)

    def take_unvisited(values: pl.Series) -> pl.Series:
        values = values.drop_nulls().unique(maintain_order=True)
        values = values.filter(~values.is_in(visited_values))
        visited_values.update(values)
        return values

    for duplicates in _iter_text_matches(store, take_unvisited(contents["text"])):
        yield "text", duplicates
    links = take_unvisited(contents["links"].explode())
    if urls := links.filter(~links.str.contains(HOME_PAGE_PATTERN)).to_list():
        yield "link", _find_nodes(store, "tracing/find_posts_by_link", urls=urls)
    if urls := take_unvisited(contents["media"].explode()).to_list():
        yield "media", _find_nodes(store, "tracing/find_posts_by_media", urls=urls)


def _iter_text_matches(store: Store, texts: pl.Series) -> Iterator[pl.Series]:
    """Yield the near-duplicate posts of each of the first `MAX_TEXTS_PER_HOP` distinct texts."""
    pending_texts = text_matching.select_query_texts(texts)
    for _ in range(MAX_TEXTS_PER_HOP):
        if not pending_texts:
            break
        text, later_texts = pending_texts[0], pl.Series(pending_texts[1:], dtype=TEXT)
        yield text_matching.find_near_duplicate_posts(store, text)
        # A near-duplicate of `text` would match the same posts again.
        pending_texts = later_texts.filter(~match_near_duplicates(text, later_texts)).to_list()
    if pending_texts:
        progress.log_message(
            f"Searched for near-duplicates of the {MAX_TEXTS_PER_HOP} earliest distinct texts, "
            f"and skipped {len(pending_texts):,} later ones."
        )


def _find_nodes(store: Store, query_name: str, **parameters: object) -> pl.Series:
    return store.read_columns(query_name, {"node": lookup.NODE_DTYPE}, **parameters)["node"]


def _add_provenance(nodes: pl.Series, via: str, hop: int | None) -> pl.DataFrame:
    return nodes.to_frame().with_columns(via=pl.lit(via), hop=pl.lit(hop, pl.Int64))
