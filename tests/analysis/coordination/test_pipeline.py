import pytest

from graphsec.errors import InputError
from tests.builders import build_post, build_posts


@pytest.fixture(scope="module")
def sharing_graph(module_graph):
    module_graph.load(
        build_posts(
            build_post("1", "ann", 0, "missing", text="Vote now #poll https://a.example/x"),
            build_post("2", "bob", 60, "missing", text="Vote now #poll https://a.example/x"),
            build_post("3", "cat", 121, "missing"),
            build_post("4", "bob", 500, text="see https://www.a.example/y?utm_source=z #Tag"),
            build_post("5", "dan", 510, text="https://a.example/y #tag", network="y"),
            build_post("6", "dan", 900, text="@ann Buy this!", network="y"),
            build_post("7", "eve", 901, text="buy this"),
            build_post("8", "fay", 2000, text="https://b.example/1"),
            build_post("9", "gus", 2001, text="https://b.example/2"),
            build_post("10", "hal", None, text="buy this"),
            build_post("11", None, 902, text="buy this"),
        )
    )
    return module_graph


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("repost", {("ann-bob", 1)}),
        ("link", {("bob-dan", 1)}),
        ("hashtag", {("bob-dan", 1)}),
        ("text", {("dan-eve", 1)}),
        ((), {("ann-bob", 1), ("bob-dan", 2), ("dan-eve", 1)}),
    ],
)
def test_each_kind_matches_its_normalised_objects(sharing_graph, by, expected):
    pairs = sharing_graph.coordination(by, all_pairs=True).itertuples()
    assert {("-".join(sorted((pair.id_a, pair.id_b))), pair.shared) for pair in pairs} == expected


def test_pair_lists_its_posts_and_kinds(sharing_graph):
    pair = sharing_graph.coordination(all_pairs=True).iloc[0]
    assert {(pair.id_a, pair.posts_a), (pair.id_b, pair.posts_b)} == {("bob", "4"), ("dan", "5")}
    assert pair.by == "link hashtag"


def test_hops_limit_the_expansion_from_an_account(sharing_graph):
    pair_counts = [
        len(sharing_graph.coordination(all_pairs=True, accounts="ann", hops=hop_count))
        for hop_count in (1, 2, 9)
    ]
    assert pair_counts == [1, 2, 3]


def test_unpaired_seed_accounts_are_logged(sharing_graph, capsys):
    assert sharing_graph.coordination(all_pairs=True, domain="b.example").empty
    assert "Accounts to start from: 2. In a pair: 0." in capsys.readouterr().err


def test_single_cooccurrence_is_not_significant(sharing_graph):
    assert sharing_graph.coordination().empty
    assert sharing_graph.coordination("text", window=0, all_pairs=True).empty


def test_empty_result_names_the_option_in_the_callers_syntax(sharing_graph, cli, capsys):
    sharing_graph.coordination()
    assert "`all_pairs=True` lists" in capsys.readouterr().err
    assert "--all-pairs lists" in cli("coordination", "--account", "ann", "--by", "link").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "emoji"}, "`by` must be one of repost, link, text, hashtag, got 'emoji'"),
        ({"window": -1}, "`window` must be at least 0"),
        ({"max_chance": 0}, "`max_chance` must be greater than 0"),
        ({"hops": 0}, "`hops` must be at least 1"),
        ({"accounts": "nobody"}, "no account 'nobody'"),
        ({"domain": "c.example"}, "has linked to"),
    ],
)
def test_invalid_options_raise_input_error(sharing_graph, options, message):
    with pytest.raises(InputError, match=message):
        sharing_graph.coordination(**options)
