import pytest

from graphsec.workbench.messages import translate_message


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("`window` must be at least 0.", "“Within seconds” must be at least 0."),
        ('Use `method="ego"`.', "Use “Method” = ego."),
        ("Run `Graph.train` first.", "Run “Train” on the Models page first."),
        ("Run `Graph.infer_parents`.", "Run the infer-parents command."),
        ("Set `all_pairs=True`.", "Set the option “all pairs” (command line or Python only)."),
        ("Set `NEO4J_URI`.", "Set `NEO4J_URI`."),
    ],
)
def test_api_names_become_control_labels(message, expected):
    assert translate_message(message) == expected
