import pytest
import typer

from graphsec.cli import app
from graphsec.cli.messages import get_cli_names, translate_message

COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize(
    ("command", "message", "expected"),
    [
        ("coordination", "`max_chance` must be", "--max-chance must be"),
        ("growth", "`root` must be", "ROOT must be"),
        ("backup", "pass `overwrite=True`", "pass --overwrite"),
        ("link", 'pass `method="ego"`', "pass --method ego"),
        ("search", "pass `expand=False`", "pass --no-expand"),
        ("load", "run `Graph.infer_parents`", "run `graphsec infer-parents`"),
        ("load", "the text `hello` and `Graph.x`", "the text `hello` and `Graph.x`"),
    ],
)
def test_api_names_become_flags_and_commands(command, message, expected):
    assert translate_message(message, get_cli_names(COMMANDS[command])) == expected
