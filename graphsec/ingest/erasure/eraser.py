"""Erase an account permanently.

Each step is idempotent, and the user node is deleted last, so a rerun completes an interrupted run.
"""

from pathlib import Path

import polars as pl

from graphsec import invalidation
from graphsec.ingest.erasure.tombstones import create_tombstone, has_erased_name
from graphsec.schema.tasks import TASKS
from graphsec.store import Store, lookup
from graphsec.utils.files import write_atomically

REDACTION_BATCH_SIZE = 200  # each post's entire subtree is searched for copies of its text


def erase_account(store: Store, account: str) -> dict[str, int]:
    """Erase `account`, and return the counts `posts`, `checkins` and `saved_records`."""
    with store.record_run("forget") as run:  # no parameters, which would identify the account
        uid = lookup.resolve_account(store, account, is_strict=True).uid
        (user,) = store.read_rows("erasure/get_user_content", uid=uid)
        names = {create_tombstone("name", name) for name in (user["id"], user["handle"]) if name}
        tombstones = [
            create_tombstone("user", uid),
            *names,
            *(create_tombstone("post", post_uid) for post_uid in user["post_uids"]),
            *(create_tombstone("text", text) for text in user["texts"]),
        ]
        store.write_frame("erasure/create_tombstones", pl.DataFrame({"tombstones": tombstones}))
        record_count = _erase_saved_records(store.directory, names)
        _erase_posts(store, user["post_uids"])
        checkin_count = store.write_until_done("erasure/delete_checkins", uid=uid)
        store.write_until_done("erasure/delete_relationships", uid=uid)
        store.write_until_done("erasure/delete_unused_nodes")
        store.write_until_done("loading/delete_unused_placeholders")
        invalidation.refresh_stale_results(store)
        store.run_write("erasure/delete_user", uid=uid)
        run.counts.update(
            posts=len(user["post_uids"]), checkins=checkin_count, saved_records=record_count
        )
    return run.counts


def _erase_posts(store: Store, uids: list[str]) -> None:
    """Reduce the posts to placeholders, and delete those that no other post refers to."""
    node_labels = [label for task in TASKS.values() for label in task.node_labels]
    posts = pl.DataFrame({"uids": uids}, {"uids": pl.String})
    store.write_frame("erasure/redact_posts", posts, REDACTION_BATCH_SIZE, node_labels=node_labels)
    store.write_until_done("erasure/delete_redacted_leaves")


def _erase_saved_records(workspace: Path, name_tombstones: set[str]) -> int:
    """Erase each rejected row and collected response that has an erased name; return the count."""
    erased_count = 0
    for path in sorted(workspace.glob("rejected/*.csv")):
        erased_count += _erase_rejected_rows(path, name_tombstones)
    for path in sorted(workspace.glob("collected/*.jsonl")):
        erased_count += _erase_collected_lines(path, name_tombstones)
    return erased_count


def _erase_rejected_rows(path: Path, name_tombstones: set[str]) -> int:
    rows = pl.read_csv(path, infer_schema=False, glob=False)
    is_kept = [not has_erased_name(record, name_tombstones) for record in rows["record"]]
    with write_atomically(path) as temporary_path:
        rows.filter(is_kept).write_csv(temporary_path)
    return is_kept.count(False)


def _erase_collected_lines(path: Path, name_tombstones: set[str]) -> int:
    erased_count = 0
    with (
        write_atomically(path) as temporary_path,
        path.open("rb") as input_file,
        temporary_path.open("wb") as output_file,
    ):
        for line in input_file:
            if has_erased_name(line.decode(errors="replace"), name_tombstones):
                erased_count += 1
                # The length is kept, because a collection resumes at a byte offset in this file.
                line = b" " * (len(line) - 1) + b"\n"
            output_file.write(line)
    return erased_count
