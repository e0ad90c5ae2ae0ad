"""The Twitter15 and Twitter16 corpora: `tree/<root id>.txt`, `label.txt` and `source_tweets.txt`.

A tree file lists edges between (account id, post id, minutes after the root) triples. Most files
are not valid trees: they have duplicate edges, self-loops, cycles and nodes with two parents.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import x
from graphsec.ingest.sources.formats.common import Record, make_label_row
from graphsec.ingest.sources.source_file import RawRows, SourceFile
from graphsec.schema.tasks import RUMOUR

_NODE_PATTERN = r"\['([^']+)', '([^']+)', '(-?[\d.]+|None)'\]"
_EDGE_LINE = re.compile(rf"\s*{_NODE_PATTERN}->{_NODE_PATTERN}")
_LABEL_LINE = re.compile(r"\s*(non-rumor|true|false|unverified):(\d+)")
_TEXT_LINE = re.compile(r"(\d+)\t(.*)")
_SENTINEL_ACCOUNT = "ROOT"  # the account of the root's parent


class _Node(NamedTuple):
    account_id: str
    post_id: str
    delay_minutes: str


type _Edge = tuple[_Node, _Node]  # parent, child


def _iter_edges(file: SourceFile) -> Iterator[_Edge]:
    for line in file.iter_lines():
        if match := _EDGE_LINE.match(line):
            yield _Node(*match.groups()[:3]), _Node(*match.groups()[3:])
        elif line.strip():
            reason = "the line is not an edge between two [account, post, minutes] triples"
            file.reject_record(reason, line)


def _build_spanning_tree(edges: list[_Edge], root: _Node) -> dict[_Node, _Node]:
    """Map each reachable node to its parent in a breadth-first search, in the order of `edges`."""
    children = defaultdict(list)
    for parent, child in edges:
        children[parent].append(child)
    parents: dict[_Node, _Node] = {}
    queue = deque([root])
    while queue:
        parent = queue.popleft()
        for child in children[parent]:
            if child != root and child not in parents:
                parents[child] = parent
                queue.append(child)
    return parents


def _report_dropped_edges(
    file: SourceFile, edges: list[_Edge], parents: dict[_Node, _Node], root: _Node
) -> None:
    unique_edges = set(edges)
    if duplicate_count := len(edges) - len(unique_edges):
        file.add_note("duplicate edges, dropped", duplicate_count)
    for parent, child in unique_edges:
        if parent == child:
            file.add_note("self-loops, dropped")
        elif parent != root and parent not in parents:
            file.add_note("edges unreachable from the root, dropped")
        elif parents.get(child) != parent:
            file.add_note("edges that close a cycle or add a second parent, dropped")


def _read_tree(file: SourceFile) -> Iterator[RawRows]:
    all_edges = list(_iter_edges(file))
    if not all_edges:
        return
    edges = [edge for edge in all_edges if edge[0].account_id != _SENTINEL_ACCOUNT]
    roots = (child for parent, child in all_edges if parent.account_id == _SENTINEL_ACCOUNT)
    root = next(roots, all_edges[0][0])
    parents = _build_spanning_tree(edges, root)
    _report_dropped_edges(file, edges, parents, root)
    root_id = file.stem
    root_time_ms = x.decode_snowflake_time(root_id)

    def make_post_id(node: _Node) -> str:
        # A retweet has the post id of its original, so only the complete triple is unique.
        return root_id if node == root else "-".join((root_id, *node))

    def make_post_row(node: _Node) -> Record:
        created_at = None
        if root_time_ms and node.delay_minutes != "None":
            created_at = root_time_ms + round(float(node.delay_minutes) * 60_000)
        return {"id": make_post_id(node), "author": node.account_id, "created_at": created_at}

    yield "posts", make_post_row(root) | {"url": x.make_post_url(root_id)}
    for child, parent in parents.items():
        kind = "repost" if child.post_id == parent.post_id else "reply"
        yield "posts", make_post_row(child) | {"parent": make_post_id(parent), "kind": kind}


def _convert_line(line: str) -> Iterator[RawRows]:
    if match := _LABEL_LINE.match(line):
        yield "labels", make_label_row(match[2], RUMOUR, match[1].replace("rumor", "rumour"))
    elif match := _TEXT_LINE.match(line):
        yield "posts", {"id": match[1], "text": match[2]}
    elif line.strip():
        raise ValueError("the line is neither <label>:<id> nor <id><tab><text>")


def _matches_file(file: SourceFile) -> bool:
    is_text_file = file.name == "source_tweets.txt" and _TEXT_LINE.match(file.head_text)
    return bool(
        is_text_file or _EDGE_LINE.match(file.head_text) or _LABEL_LINE.match(file.head_text)
    )


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    if _EDGE_LINE.match(file.head_text):
        return _read_tree(file)
    return file.convert_records(_convert_line, file.iter_lines())


FORMAT = Format("twitter15", _matches_file, _read_file, network=x.NETWORK, escapes_html=True)
