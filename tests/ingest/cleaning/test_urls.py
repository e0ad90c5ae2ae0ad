import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsec.text.urls import normalise_links


def normalise_urls(links):
    return normalise_links(pl.Series(links, dtype=pl.String)).to_list()


def test_equivalent_urls_normalise_to_one_link():
    variants = [
        "http://WWW.Example.org:80/Page/?id=1#top",
        "https://example.org/Page?utm_source=x&amp;id=1&fbclid=2",
        " example.org/Page?id=1",
        "https://trusted.example@example.org/Page?id=1",
    ]
    assert set(normalise_urls(variants)) == {"https://example.org/Page?id=1"}


def test_distinct_pages_remain_distinct():
    pages = ["https://a.example?s=1", "https://a.example:8080", "https://a.example#/route"]
    assert normalise_urls(pages) == pages
    assert normalise_urls(["https://x.com/a/status/1?s=20&t=abc"]) == ["https://x.com/a/status/1"]


def test_invalid_urls_become_null():
    invalid_urls = [
        "",
        "http://",
        "javascript:alert(1)",
        "mailto:a@b.example",
        "a.example/" + "x" * 9000,
    ]
    assert normalise_urls(invalid_urls) == [None] * 5


@settings(max_examples=15)
@given(st.lists(st.text("ab/?&=#.%", max_size=12), max_size=20))
def test_normalisation_is_idempotent(suffixes):
    normalised = normalise_urls([f"http://a.example/{suffix}" for suffix in suffixes])
    assert normalise_urls(normalised) == normalised


def test_links_are_extracted_without_punctuation(clean_posts):
    expected = {
        "see http://a.example/x, or (https://a.example/x).": ["https://a.example/x"],
        "https://a.example/wiki/Köln_(Stadt)!": ["https://a.example/wiki/Köln_(Stadt)"],
        "看http://t.cn/abc这个 http://t.cn/d//@某人:好": ["https://t.cn/abc", "https://t.cn/d"],
        '<a href="http://a.example/y">www.b.example</a>': [
            "https://a.example/y",
            "https://b.example",
        ],
        "cut short https://t.co/ab…": None,
    }
    assert clean_posts(text=list(expected))["links"] == list(expected.values())


def test_empty_link_cells_become_null(clean_posts):
    result = clean_posts(text=["one", "two", "three", "four"], links=["", " ", '[""]', None])
    assert result["links"] == result["hashtags"] == [None] * 4


def test_explicit_columns_have_priority_over_the_text(clean_posts):
    result = clean_posts(
        text=["#a http://t.example/1"] * 3,
        links=[["http://explicit.example"], [], None],
        hashtags=[["#Tag", "tag"], [], None],
    )
    assert result["links"] == [["https://explicit.example"], None, ["https://t.example/1"]]
    assert result["hashtags"] == [["tag"], None, ["a"]]


def test_hashtags_are_extracted_from_text(clean_posts):
    text = "#Flood #flood #1 it&#39;s C#sharp http://a.example/#top ＃Überschwemmung#two"
    assert clean_posts(text=[text])["hashtags"] == [["flood", "überschwemmung", "two"]]


def test_weibo_hashtags_are_delimited_on_both_sides(clean_posts):
    result = clean_posts(network=["weibo", "x"], text=["看#北京 Rain#很大#救援#吧", "#暴雨#很大"])
    assert result["hashtags"] == [["北京 rain", "救援"], ["暴雨"]]
