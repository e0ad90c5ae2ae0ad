import pytest

from tests import case


@pytest.fixture(scope="module")
def case_graph(module_graph):
    return case.load_and_analyse(module_graph)
