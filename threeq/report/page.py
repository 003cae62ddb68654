"""Putting the counts, rows, style and script into one file."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import jinja2
from markupsafe import Markup

from threeq.benchmarks import GENERAL_CATEGORIES
from threeq.core import InputError

from ..files import whole_output
from .groups import group_by
from .reading import read_rows
from .row_data import FEELINGS, row_data
from .summary import Summary

Language = Literal["en", "zh"]
_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("data.js", "highlight.js", "cards.js", "browse.js", "check.js")


def write_report(
    results: str | Path,
    output: str | Path,
    *,
    by: str | Sequence[str] = (),
    title: str | None = None,
    language: Language = "en",
    encoding: str | None = None,
    text_column: str | None = None,
    force: bool = False,
) -> int:
    """Write the report on a result file, and return its number of rows."""
    results, output = Path(results), Path(output)
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report is a web page; name it {output.stem or 'report'}.html")
    with whole_output(output, force, [results]) as partial:
        rows, columns = read_rows(results, [by] if isinstance(by, str) else by, encoding, text_column)
        summary = Summary(rows, [group_by(name, cells) for name, cells in columns.items()])
        if language == "zh":
            summary.categories.translate(GENERAL_CATEGORIES)
        page = _render(summary, title or results.stem, results.name, language)
        # Bytes, since a changed line ending would no longer match the hashes in the page's security policy.
        partial.write_bytes(page.encode(errors="replace"))
    return len(rows)


def _render(summary: Summary, title: str, source: str, language: Language) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters |= {"number": "{:,}".format, "percent_of": _percent, "csp_hash": _csp_hash}
    templates.globals |= {"words": json.loads(_asset(f"words.{language}.json")), "feelings": FEELINGS}
    return templates.get_template("page.html").render(
        summary=summary,
        title=title,
        source=source,
        data=row_data(summary),
        style=Markup(_asset("style.css")),
        script=Markup("\n".join(map(_asset, _SCRIPTS))),
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _percent(part: int, whole: int, decimals: int = 0) -> str:
    """Never "0%" for some, nor "100%" for not all."""
    share, step = 100 * part / whole, 10**-decimals
    if 0 < share < step:
        return f"<{step}%"
    return f">{100 - step}%" if 100 - step < share < 100 else f"{share:.{decimals}f}%"


def _csp_hash(content: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
