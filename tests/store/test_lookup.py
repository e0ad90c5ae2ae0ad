"""Resolve the name of an account by uid, id or handle."""

import polars as pl
import pytest

from graphsec import InputError
from graphsec.store import Store
from graphsec.store.lookup import resolve_account

USERS = [("x", "1", "ann"), ("x", "2", "1"), ("x", "3", "bob"), ("y", "3", "bob")]


@pytest.fixture(scope="module")
def user_store(module_graph):
    module_graph.load({"users": pl.DataFrame(USERS, ["network", "id", "handle"], orient="row")})
    return module_graph._store


@pytest.mark.parametrize("name", ["x:1", "1", 1, "ann", "@ann"])
def test_account_is_resolved_by_uid_then_id_then_handle(user_store, name):
    assert resolve_account(user_store, name).uid == "x:1"


@pytest.mark.parametrize("name", ["3", "bob"])
def test_ambiguous_name_is_rejected(user_store, name):
    with pytest.raises(InputError, match="x:3 or y:3"):
        resolve_account(user_store, name)


def test_uid_and_id_do_not_scan_handles(user_store, monkeypatch):
    query_names, read_rows = [], Store.read_rows

    def record_query(store, name, **parameters):
        query_names.append(name)
        return read_rows(store, name, **parameters)

    monkeypatch.setattr(Store, "read_rows", record_query)
    resolve_account(user_store, "x:1")
    resolve_account(user_store, "2")
    assert "store/lookup/find_accounts_by_handle" not in query_names
    resolve_account(user_store, "ann")
    assert "store/lookup/find_accounts_by_handle" in query_names
