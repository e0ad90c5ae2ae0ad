from graphsec.workbench.components.cards import split_on_words


def test_split_on_words_matches_complete_words_in_any_script():
    assert split_on_words("I see Seeds, SEE?", ["see"])[1::2] == ["see", "SEE"]
    assert split_on_words("a我看到洪水了", ["洪水", "我"]) == ["a", "我", "看到", "洪水", "了"]
    assert split_on_words("a (b", ["(", ""]) == ["a ", "(", "b"]
