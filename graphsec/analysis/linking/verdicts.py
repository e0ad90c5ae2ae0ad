"""Record and undo a user's verdict on a pair of accounts."""

from typing import Literal

from graphsec.analysis.identity_clusters import CONFIRMED_STATUSES
from graphsec.analysis.linking.links import read_account_pair
from graphsec.errors import InputError
from graphsec.store import Store


def record_verdict(store: Store, a: str, b: str, status: Literal["accepted", "rejected"]) -> None:
    """Set the `status` of a pair. An account can have one confirmed link per network."""
    with store.writer_lock:
        pair = read_account_pair(store, a, b)
        for match in pair.matches if status == "accepted" else []:
            if match["status"] in CONFIRMED_STATUSES and match["other"] not in pair.uids:
                raise InputError(
                    f"{match['account']} is already linked to {match['other']}; reject or undo"
                    " that link first."
                )
        source_uid, target_uid = sorted(pair.uids)
        store.run_write(
            "linking/set_link_status", source_uid=source_uid, target_uid=target_uid, status=status
        )


def undo_verdict(store: Store, a: str, b: str) -> None:
    """Restore the status that a pair had before its verdict, or delete a seed."""
    with store.writer_lock:
        source_uid, target_uid = sorted(read_account_pair(store, a, b).uids)
        rows = store.run_write("linking/undo_verdict", source_uid=source_uid, target_uid=target_uid)
        if not rows:
            raise InputError(f"There is no verdict on {source_uid} and {target_uid} to undo.")
