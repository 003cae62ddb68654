import json

from scripted_server import ScriptedServer
from typer.testing import CliRunner

from threeq.cli.app import app


def test_bench_quads_scores_an_llm(tmp_path):
    (tmp_path / "gold.txt").write_text(
        "the soup was cold .####[['soup', 'food quality', 'negative', 'cold']]\n"
        "rude staff .####[['staff', 'service general', 'negative', 'rude']]\n"
    )
    quad = {"aspect": "soup", "opinion": "cold", "category": "food quality", "polarity": "negative"}
    with ScriptedServer(lambda _: json.dumps({"quads": [quad]})) as server:
        command = ["bench", "quads", str(tmp_path / "gold.txt"), *server.options, "--json"]
        row = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    assert (row["precision"], row["recall"]) == (100, 50)
    assert '["food quality", "service general"]' in server.calls[0].question
