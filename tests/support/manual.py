"""The manual's pages, read as GitHub reads them, and their shell examples, read as bash does."""

import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*/*/shipped/README.md")])

# No program is on this PATH. In place of those that concern us, a function notes its input and arguments.
_STUBS = r"""
note() { IFS= read -r -d '' input; printf '%s\0' "$input" "$@" >&3; printf '\1' >&3; }
for program in threeq python pytest make; do eval "$program() { note $program \"\$@\"; }"; done
cat() { printf '%s\n' 'The lid is flimsy.' '汤太咸了'; }
source() { :; }
exec 3>&1 >/dev/null
PATH=/nowhere
set -u
"""


@dataclass
class Example:
    place: str
    language: str
    code: str


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@cache
def _blocks(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def _inline(page):
    return [(token, block.content) for block in _blocks(page) for token in block.children or ()]


def examples():
    for page in PAGES:
        for block in _blocks(page):
            if block.type == "fence":
                yield Example(f"{name_of(page)}:{block.map[0] + 1}", block.info or "sh", block.content)


def code_spans(page):
    """Each with the paragraph or table cell that it is in."""
    return [(token.content, passage) for token, passage in _inline(page) if token.type == "code_inline"]


def links(page):
    return [target for token, _ in _inline(page) if (target := token.attrGet("href") or token.attrGet("src"))]


def anchors(page):
    blocks = _blocks(page)
    headings = [blocks[at + 1] for at, block in enumerate(blocks) if block.type == "heading_open"]
    titles = ("".join(token.content for token in heading.children) for heading in headings)
    slugs = Counter(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def commands(example):
    """The standard input and the words of each command, with loops, variables and quotes worked out."""
    script = example.code
    if example.language == "console":
        script = "\n".join(re.findall(r"^\$ ((?:.*\\\n)*.*)", script, re.MULTILINE))
    bash = shutil.which("bash") or pytest.skip("needs bash")
    done = subprocess.run(
        [bash, "-c", f"{_STUBS}\n{script}\nexit 0"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        env={},
    )
    assert done.returncode == 0, done.stderr
    noted = [command.split("\0")[:-1] for command in done.stdout.split("\1")[:-1]]
    return [(stdin, words) for stdin, *words in noted]
