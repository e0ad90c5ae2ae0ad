from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from graphsec.analysis.topics import security
from graphsec.analysis.topics.trends import summarise_trends
from graphsec.errors import InputError

START = datetime(2024, 3, 1, tzinfo=UTC)
# The posts of each topic are on a separate day.
VOCABULARIES = [
    "hackers ransomware servers hospital files locked bitcoin outage",
    "flour butter oven dough sugar bake recipe crust",
    "黑客 漏洞 服务器 系统 数据 公司 软件 用户",
]
POSTS_PER_TOPIC = 40


@pytest.fixture(scope="module")
def graph(module_graph):
    rng = np.random.default_rng(0)
    rows = [
        (" ".join(rng.choice(vocabulary.split(), 5)), START + timedelta(days=day, minutes=minute))
        for day, vocabulary in enumerate(VOCABULARIES)
        for minute in range(POSTS_PER_TOPIC)
    ]
    posts = pl.DataFrame(
        [*rows, (None, START), ("the", None)], ["text", "created_at"], orient="row"
    )
    module_graph.load({"posts": posts.with_row_index("id").with_columns(network=pl.lit("n"))})
    return module_graph


def test_topics_have_names_security_flags_and_trends(graph):
    topics = graph.topics(3).sort_values("peak")
    for name, vocabulary in zip(topics["name"], VOCABULARIES, strict=True):
        assert set(name.split()) < set(vocabulary.split())
    assert topics["security"].tolist() == [True, False, True]
    assert topics["posts"].tolist() == [POSTS_PER_TOPIC] * 3
    assert [trend.index("█") for trend in topics["trend"]] == [0, 7, 15]

    trends = graph.trends("day")
    assert trends["name"].tolist() == topics["name"].tolist()
    assert trends["period"].tolist() == [START + timedelta(days=day) for day in range(3)]
    assert graph.trends("year")["share"].tolist() == pytest.approx([1 / 3] * 3)


def test_rerun_replaces_topics_and_failed_run_keeps_them(graph):
    graph.topics(4)
    graph.topics(2)
    with pytest.raises(InputError, match="need as many distinct texts"):
        graph.topics(200)
    count_query = "RETURN COUNT { (:Topic) } AS topics, COUNT { ()-[:ABOUT]->() } AS edges"
    assert graph.query(count_query).values.tolist() == [[2, 3 * POSTS_PER_TOPIC]]


def test_edited_word_list_is_used(graph, cli):
    path = security.ensure_word_list(graph._store.directory)
    path.write_text("# only baking\nDough\n", encoding="utf-8")
    try:
        output = cli("topics", "--count", 3).stdout
    finally:
        path.unlink()
    security_rows = [line for line in output.splitlines() if "True" in line]
    assert len(security_rows) == 1
    assert "dough" in security_rows[0]
    assert "2024-03-02" in cli("trends").stdout


def test_security_words_match_inflections_and_chinese_substrings():
    words = ["hackers", "hacked", "hackney", "网络安全", "安静"]
    mask = security.match_security_words(words, ["hack", "安全"])
    assert mask.tolist() == [True, True, False, True, False]


def test_outlier_timestamp_does_not_compress_the_sparkline():
    times = [START + timedelta(hours=hour) for hour in range(320)] + [START.replace(1970), None]
    posts = pl.DataFrame({"topic": [1] * 321 + [2], "created_at": times})
    dated, undated = summarise_trends(posts).rows(named=True)
    assert "·" not in dated["trend"]
    assert undated == {"topic": 2, "posts": 1, "peak": None, "trend": None}


def test_invalid_options_are_rejected(graph):
    with pytest.raises(InputError, match="`count` must be at least 2"):
        graph.topics(1)
    with pytest.raises(InputError, match="`count` must be at most 200"):
        graph.topics(201)
    with pytest.raises(InputError, match="`seed` must be at least 0"):
        graph.topics(3, seed=-1)
    with pytest.raises(InputError, match="Cannot read the word list"):
        graph.topics(3, security_words="absent.txt")
    with pytest.raises(InputError, match=r"`by` must be one of hour, .* got 'decade'"):
        graph.trends("decade")
