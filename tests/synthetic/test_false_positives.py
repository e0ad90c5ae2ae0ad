import pytest

from graphsec import synthetic
from graphsec.errors import InputError
from graphsec.synthetic.scenarios import STORY_WORDS


def test_analyses_detect_nothing_in_a_world_without_scenarios(graph):
    graph.load(synthetic.world(people=200, seed=3, story=False, group=False, hijack=False).tables)
    assert graph.coordination().empty
    assert len(graph.coordination(all_pairs=True)) > 10
    accounts = graph.behaviour()
    assert accounts["vertical_score"].count() > 10
    assert not accounts["reason"].str.contains("its own past", na=False).any()
    assert accounts["unusual"].mean() < 0.01
    with pytest.raises(InputError, match="No post"):
        graph.trace(words=STORY_WORDS)
