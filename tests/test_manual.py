"""Every example in the manual runs, or is checked as far as it can be; every name and link in it exists.

A `threeq` command runs unless it matches TOO_BIG or needs the output of one that does; then it is only
parsed. Every LLM server is the scripted one, so this shows plumbing, never quality.
"""

import ast
import importlib.util
import json
import re
import shlex
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import openpyxl
import pytest
from manual import PAGES, ROOT, anchors, code_spans, commands, examples, links, name_of
from scripted_server import ScriptedServer
from typer.main import get_command
from typer.testing import CliRunner

import threeq
from threeq.cli.app import app
from threeq.memory import Case, CaseRecord

TOO_BIG = re.compile(r"^(train|bench|memory add 3q)\b|--ray\b|\b(openai|hf):")
OTHER_PROGRAM = re.compile(r"vllm|llama-server|llama[.]cpp|ollama|tensor-parallel", re.IGNORECASE)
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")
TEXTS = ["A good kettle.", "The lid is bad.", "汤太咸了"]
TABLE = [["product", "rating", "date", "review"], *(["kettle", "4", "2026-03-25", text] for text in TEXTS)]

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def each_example(*languages):
    chosen = [example for example in examples() if example.language in languages]
    return pytest.mark.parametrize("example", chosen, ids=lambda example: example.place)


def all_commands(command, words=("threeq",)):
    yield " ".join(words), command
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from all_commands(subcommand, (*words, name))


@pytest.fixture(scope="module")
def idle_cli():
    """The real commands by name, with nothing left for them to do but parse."""
    named = dict(all_commands(get_command(app)))
    for command in named.values():
        command.callback = None
    return named


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Also a folder to work in, which holds a memory called cases."""
    monkeypatch.chdir(tmp_path)
    CaseRecord("cases").add([Case(text="It leaks.", polarity="negative")])
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "scripted")
        yield server


@each_example("sh", "bash", "console")
def test_a_shell_example_works(example, server, idle_cli):
    unmade = set()
    for stdin, (program, *arguments) in commands(example):
        if program != "threeq":
            check_other_program(program, arguments, stdin)
        elif TOO_BIG.search(" ".join(arguments)) or unmade.intersection(arguments):
            idle_cli["threeq"].main(arguments, standalone_mode=False)
            unmade.update(value for option, value in pairwise(arguments) if option == "-o")
        else:
            do_the_users_part(arguments)
            run([re.sub(r"https?://.*", server.url, argument) for argument in arguments], stdin)


@each_example("python")
def test_a_python_example_works(example, server):
    code = re.sub(r"https?://[^\s\"']*", server.url, example.code)
    if "threeq.benchmarks" in code or "hf:" in code:
        check_imports(code)
    else:
        names = {"threeq": threeq, "text": TEXTS[0], "texts": TEXTS, "lines": iter(TEXTS)}
        exec(compile(code, example.place, "exec"), names)


@each_example("json")
def test_a_json_example_parses(example):
    assert json.loads(example.code)


def test_no_example_escapes_under_another_language():
    known = {"sh", "bash", "console", "python", "json", "text", "mermaid"}
    assert [example.place for example in examples() if example.language not in known] == []


@each_page
def test_the_commands_and_options_that_a_page_mentions_exist(page, idle_cli):
    scripts = "".join(path.read_text("utf-8") for path in (ROOT / "benchmarks").rglob("*.py"))
    known = set().union(*map(options_of, idle_cli.values()))
    for span, passage in code_spans(page):
        if found := re.search(r"(?:^| )(threeq .*)", span):
            name = max((name for name in idle_cli if f"{found[1]} ".startswith(f"{name} ")), key=len)
            rest, command = found[1].removeprefix(name), idle_cli[name]
            assert not (hasattr(command, "commands") and re.match(" [a-z]", rest)), span
            assert set(OPTION.findall(rest)) <= options_of(command), span
        elif found := re.search(r"(?:^| )((?:python|pytest|make) .*)", span):
            program, *arguments = shlex.split(found[1])
            check_other_program(program, arguments)
        elif not OTHER_PROGRAM.search(passage):  # such a passage may give that program's options
            assert all(each in known or takes(scripts, each) for each in OPTION.findall(span)), span


@each_page
def test_the_source_files_that_a_page_mentions_exist(page):
    ours = re.compile(r"(asqp_model|benchmarks|chains|core|examples|memory|tests|threeq)/[\w/.]*")
    paths = [span for span, _ in code_spans(page) if ours.fullmatch(span)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


@each_page
def test_links_resolve(page):
    for link in links(page):
        if not (url := urlsplit(unquote(link))).scheme:
            target = (page.parent / url.path).resolve() if url.path else page
            assert target.exists(), link
            assert not url.fragment or url.fragment in anchors(target), link


def run(arguments, stdin=""):
    outcome = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
    assert outcome.exit_code == 0, f"threeq {shlex.join(arguments)}\n{outcome.output}"


def do_the_users_part(arguments):
    """Bring the files that the command reads, and correct a row of results before they go into a memory."""
    for before, name in pairwise(arguments):
        path = Path(name)
        if before in ("-o", "--output") or not re.fullmatch(r"[\w-]+\.(csv|tsv|txt|xlsx|jsonl)", name):
            continue
        if not path.exists() and before in ("report", "add"):
            run(["analyze", str(write_reviews(Path("stand-in.csv"))), "-o", name])
        elif not path.exists():
            write_reviews(path)
        if before == "add" and path.suffix == ".xlsx":
            book = openpyxl.load_workbook(path)
            book.active.cell(2, book.active.max_column, "neutral")
            book.save(path)


def write_reviews(path):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in TABLE:
            book.active.append(row)
        book.save(path)
        return path
    lines = {".csv": map(",".join, TABLE), ".tsv": map("\t".join, TABLE), ".jsonl": map(json.dumps, TEXTS)}
    path.write_text("\n".join(lines.get(path.suffix, TEXTS)), "utf-8")
    return path


def check_other_program(program, arguments, stdin=""):
    match [program, *arguments]:
        case ["make", *targets]:
            assert set(targets) <= set(re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
        case ["python", "-"]:
            check_imports(stdin)
        case ["python", "-m", module, *rest]:
            spec = importlib.util.find_spec(module)
            assert spec, module
            source = Path(spec.origin).read_text("utf-8")
            assert all(takes(source, option) for option in OPTION.findall(" ".join(rest))), rest
        case _:
            assert all((ROOT / path).exists() for path in arguments if path.endswith(".py")), arguments


def check_imports(code):
    imports = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Import | ast.ImportFrom)]
    exec(compile(ast.Module(imports, []), "<example>", "exec"), {})


def options_of(command):
    return {"--help"}.union(*(parameter.opts + parameter.secondary_opts for parameter in command.params))


def takes(source, option):
    """Whether a script declares the option, for argparse or as a parameter for Typer."""
    parameter = option.removeprefix("--").replace("-", "_")
    return bool(re.search(rf'"{option}"|\b{parameter}: ', source))
