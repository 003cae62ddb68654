"""The folders' order of imports, and what the quick paths may load."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "core": set(),
    "memory": {"core"},
    "asqp_model": {"core"},
    "chains": {"core", "memory", "asqp_model"},
    "benchmarks": {"core", "memory", "asqp_model", "chains"},
    "threeq": {"core", "memory", "asqp_model", "chains", "benchmarks"},
}


def our_imports(path):
    """Each module of ours that the file names absolutely, or reaches relatively outside its folder."""
    depth = len(path.relative_to(ROOT).parts) - 1
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level > depth:
            yield "threeq"
        elif isinstance(node, ast.ImportFrom) and node.module == "threeq":
            yield from (f"threeq.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_the_interfaces_of_those_below_it(folder):
    allowed = {f"threeq.{name}" for name in MAY_IMPORT[folder]} | ({folder} & {"threeq"})
    strays = [
        f"{path.relative_to(ROOT)}: {module}"
        for path in (ROOT / folder).rglob("*.py")
        for module in our_imports(path)
        if module.partition(".")[0] in MAY_IMPORT and module not in allowed
    ]
    assert strays == []


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"torch", "chromadb", "langchain_core", "numpy", "pydantic"}),
        (["analyze", "--quads", "--text", "Fine."], {"transformers", "chromadb", "openai", "pyarrow"}),
    ],
)
def test_quick_paths_import_no_heavy_library(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "threeq", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted
