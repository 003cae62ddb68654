import csv
import datetime as dt
import json
from decimal import Decimal
from itertools import chain

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from threeq.core import Analysis, InputError, PolarityExample, Quad, RecalledCase, Span
from threeq.files import (
    Layout,
    as_text,
    find_text_column,
    read_labelled,
    read_results,
    read_table,
    survey,
    workbook_writer,
    write_results,
)

ENDINGS = [".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".parquet"]


def answer(row, record, column):
    text = as_text(record.get(column))
    others = {name: cell for name, cell in record.items() if name != column}
    if not text:
        return Analysis(row=row, input=others, text=text, error="the text is blank")
    quad = Quad(
        aspect=Span.of(text, 0, min(3, len(text))), opinion=None, category="food", polarity="negative"
    )
    case = RecalledCase(id="a1", text="汤太咸", polarity="negative", similarity=0.75)
    return Analysis(
        row=row,
        input=others,
        text=text,
        field="food",
        what=text[:9],
        quads=[quad],
        polarity="positive",
        confidence=0.5,
        decided_by="embedded",
        cases=[case],
    )


def convert(source, target, text_column=None):
    """Write `source` with made-up results. Returns them, and the notes for the user."""
    with read_table(source) as table:
        column = find_text_column(table, text_column)
        layout = Layout(table, survey(table), column, quads=True)
    results = []
    with read_table(source) as table, write_results(target, layout) as write:
        for row, record in enumerate(table.rows, 1):
            results.append(answer(row, record, column))
            write(record, results[-1])
    return results, layout.notes


def json_lines(folder, *records):
    path = folder / "in.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def correct(path, row, cell):
    book = openpyxl.load_workbook(path)
    book["results"].cell(row + 1, book["results"].max_column, cell)
    book.save(path)


AWKWARD = st.sampled_from(
    [*"\"',;\t\r\n\0 =+-@(|_汤😀\x85\u2028\ufeff\uffff<&", "_x000D_", "<r>", "</r>", "NA", "007"]
)
CELLS = st.lists(AWKWARD | st.characters(codec="utf-8"), min_size=1, max_size=8).map("".join)


@pytest.mark.parametrize("ending", ENDINGS)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(texts=st.lists(CELLS, min_size=1, max_size=8))
def test_any_text_comes_back_from_every_format(tmp_path_factory, ending, texts):
    folder = tmp_path_factory.mktemp("round_trip")
    source = json_lines(folder, *({"id": f"r{n}", "said": text} for n, text in enumerate(texts)))
    results, _ = convert(source, folder / f"out{ending}", "said")
    assert list(read_results(folder / f"out{ending}")) == results


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    rows=st.lists(st.tuples(CELLS, CELLS | st.just("")), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t"),
)
def test_a_csv_comes_back_cell_for_cell(tmp_path_factory, rows, separator):
    # In a TSV file, a quoted line break among quoted tabs can equally be two rows with stray quotes.
    assume(separator != "\t" or not any("\t" in row and set(row) & set("\r\n") for row in map("".join, rows)))
    folder = tmp_path_factory.mktemp("untouched")
    table = [["", "text", "note"], *([str(n), *row] for n, row in enumerate(rows))]
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([*table, ["9", "Fine", "a"]])
    _, notes = convert(folder / "in.csv", folder / "out.csv")
    back = [cell for row in csv_rows(folder / "out.csv")[:-1] for cell in row[:3]]
    changed = [(old, new) for old, new in zip(chain(*table), back, strict=True) if old != new]
    assert all(new == f"'{old}" and old.lstrip()[0] in "=+-@" for old, new in changed)
    assert bool(notes) == bool(changed)


def test_json_lines_hold_exactly_the_documented_keys_in_strict_json(tmp_path):
    convert(json_lines(tmp_path, {"text": "a\u2028b", "score": float("nan")}), tmp_path / "out.jsonl")
    (line,) = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    keys = "row input text field polarity confidence what why how decided_by cases quads error"
    assert list(json.loads(line)) == keys.split()
    assert json.loads(line)["input"] == {"score": None}


def test_a_csv_has_the_mark_that_excel_needs_and_ends_with_an_empty_correction(tmp_path):
    convert(json_lines(tmp_path, {"text": "汤太咸"}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert [row[-1] for row in csv_rows(tmp_path / "out.csv")] == ["correction", ""]


def test_a_key_that_first_appears_late_gets_its_column(tmp_path):
    convert(json_lines(tmp_path, *[{"text": "a"}] * 300, {"text": "b", "late": 1}), tmp_path / "out.csv")
    header, *_, last = csv_rows(tmp_path / "out.csv")
    assert (header[:2], last[:2]) == (["text", "late"], ["b", "1"])


def test_our_columns_never_cover_the_users(tmp_path):
    source = json_lines(tmp_path, {"text": "Fine", "Polarity": "-1", "correction": "typo", "row": "B"})
    results, _ = convert(source, tmp_path / "out.csv")
    row = dict(zip(*csv_rows(tmp_path / "out.csv"), strict=True))
    assert (row["Polarity"], row["threeq_polarity"], list(row)[-1]) == ("-1", "positive", "threeq_correction")
    assert list(read_results(tmp_path / "out.csv")) == results


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_corrections_outlive_further_runs(tmp_path, ending):
    source = json_lines(tmp_path, *({"text": "unread", "said": said} for said in ("One", "Two", "Three")))
    convert(source, tmp_path / "first.xlsx", "said")
    correct(tmp_path / "first.xlsx", 1, " Negative")
    correct(tmp_path / "first.xlsx", 2, "negative")
    convert(tmp_path / "first.xlsx", tmp_path / "second.xlsx")
    correct(tmp_path / "second.xlsx", 2, "中性")
    convert(tmp_path / "second.xlsx", third := tmp_path / f"third{ending}")
    labels = [(example.text, example.polarity) for example in read_labelled(third)]
    assert labels == [("One", "negative"), ("Two", "neutral"), ("Three", "positive")]
    assert [example.text for example in read_labelled(third, only_corrected=True)] == ["One", "Two"]


def edited(folder, records, change):
    """A result CSV, saved again after `change` has had each row as a dict."""
    convert(json_lines(folder, *records), path := folder / "out.csv", "said")
    header, *rows = csv_rows(path)
    rows = [change(dict(zip(header, row, strict=True))) for row in rows]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return path


def without(row, *columns):
    return {column: cell for column, cell in row.items() if column not in columns}


@pytest.mark.parametrize(
    "deleted", [["confidence"], ["decided_by"], ["confidence", "decided_by", "text_column"]]
)
def test_with_columns_deleted_the_models_answers_are_still_not_a_persons(tmp_path, deleted):
    def change(row):
        return without(row, *deleted) | {"correction": "neg" if row["row"] == "2" else ""}

    path = edited(tmp_path, [{"said": "The soup was hot"}, {"said": "The soup was cold"}], change)
    assert read_labelled(path, "said", only_corrected=True) == [
        PolarityExample("The soup was cold", "negative", "food")
    ]


def test_a_users_column_does_not_become_ours_when_ours_is_deleted(tmp_path):
    path = edited(tmp_path, [{"said": "Fine", "Why": "private"}], lambda row: without(row, "threeq_why"))
    (result,) = read_results(path)
    assert (result.why, result.input) == (None, {"Why": "private"})


def test_no_other_column_stands_in_for_a_renamed_text_column(tmp_path):
    record = {"said": "Fine", "comment": "A private remark on the customer"}
    path = edited(tmp_path, [record], lambda row: {"words": row["said"]} | without(row, "said"))
    with pytest.raises(InputError, match="'said', which is gone"):
        list(read_results(path))
    assert [result.text for result in read_results(path, text_column="words")] == ["Fine"]


@pytest.mark.parametrize("shown", ["0,97", "97%", "97,0 %"])
def test_a_confidence_is_read_as_excel_shows_it(tmp_path, shown):
    (result,) = read_results(edited(tmp_path, [{"said": "Fine"}], lambda row: row | {"confidence": shown}))
    assert result.confidence == 0.97


def test_a_correction_far_down_in_json_lines_counts(tmp_path):
    result = Analysis(text="a", polarity="positive").model_dump()
    *_, last = read_results(json_lines(tmp_path, *[result] * 300, result | {"correction": "negative"}))
    assert last.polarity == "negative"


def test_odd_names_and_guarded_cells_come_back_from_a_csv(tmp_path):
    convert(json_lines(tmp_path, {" said ": "Fine", "size": "- none"}), tmp_path / "out.csv", "said")
    (result,) = read_results(tmp_path / "out.csv")
    assert (result.text, result.input) == ("Fine", {"size": "- none"})


def test_results_saved_as_txt_can_be_analysed_again(tmp_path):
    convert(json_lines(tmp_path, {"said": "Fine"}), tmp_path / "out.txt")
    results, _ = convert(tmp_path / "out.txt", tmp_path / "again.jsonl")
    assert [result.text for result in results] == ["Fine"]


def test_a_mistyped_correction_is_named(tmp_path):
    convert(json_lines(tmp_path, {"text": "a"}, {"text": "b"}), tmp_path / "out.xlsx")
    correct(tmp_path / "out.xlsx", 2, "postive")
    with pytest.raises(InputError, match="row 2: the correction 'postive'"):
        read_labelled(tmp_path / "out.xlsx")


def test_formulas_stay_text(tmp_path):
    source = json_lines(tmp_path, {"text": "=SUM(1)"}, {"text": "@united -2"})
    convert(source, tmp_path / "out.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx")["results"]["A2"]
    assert (cell.value, cell.data_type) == ("=SUM(1)", "s")
    convert(source, tmp_path / "out.csv")
    assert [(row[0], row[3]) for row in csv_rows(tmp_path / "out.csv")[1:]] == [
        ("'=SUM(1)", "'=SUM(1)"),
        ("@united -2", "@united -"),
    ]


def test_a_bullet_is_guarded_and_a_number_is_not(tmp_path):
    cells = ["- too small", "+1+2", "-2", "+1.5e-3", "-10%", "-"]
    convert(json_lines(tmp_path, *({"text": cell} for cell in cells)), tmp_path / "out.csv")
    assert [row[0] for row in csv_rows(tmp_path / "out.csv")[1:]] == ["'- too small", "'+1+2", *cells[2:]]


def test_from_a_csv_only_the_cells_that_could_do_harm_are_guarded(tmp_path):
    harmful = ["=SUM(1)", " =A1", "@SUM(1)", "-1+SUM (1)", "+a|b!A1"]
    harmless = ["- too small", "+86 138 0000", "@united late :(", "a=b(c)"]
    (tmp_path / "in.csv").write_text("\n".join(["text", *harmful, *harmless]))
    results, notes = convert(tmp_path / "in.csv", tmp_path / "out.csv")
    convert(tmp_path / "out.csv", tmp_path / "again.csv")
    for name in ("out.csv", "again.csv"):
        assert [row[0] for row in csv_rows(tmp_path / name)[1:]] == [f"'{c}" for c in harmful] + harmless
    assert "formulas (5)" in notes[0]
    assert list(read_results(tmp_path / "out.csv")) == results


def typed_parquet(folder):
    table = pa.table(
        {
            "text": ["Fine", None],
            "small": pa.array([1, None], pa.int8()),
            "order": [12345678901234567, 1],
            "price": pa.array([Decimal("9.90"), None], pa.decimal128(5, 2)),
            "day": [dt.date(2026, 1, 31), None],
            "at": pa.array([1_800_000_000_123_456_789, None], pa.timestamp("ns", "UTC")),
            "tags": [["a"], []],
            "kind": pa.array(["x", "y"]).dictionary_encode(),
            "blob": [b"\xff", None],
        }
    )
    pq.write_table(table, folder / "in.parquet")
    return folder / "in.parquet"


def test_parquet_columns_keep_their_types(tmp_path):
    convert(source := typed_parquet(tmp_path), tmp_path / "out.parquet")
    before, after = pq.read_table(source), pq.read_table(tmp_path / "out.parquet")
    assert after.select(before.column_names).equals(before)
    assert after.schema.metadata[b"threeq_format"] == b"1"


def test_a_workbook_gets_typed_cells_and_text_where_excel_would_lose_something(tmp_path):
    convert(typed_parquet(tmp_path), tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    _, small, order, price, day, at, tags, *_ = (cell.value for cell in book["results"][2])
    assert (small, order, price, day, tags) == (
        1,
        "12345678901234567",
        9.9,
        dt.datetime(2026, 1, 31),
        '["a"]',
    )
    assert at.endswith("+00:00")
    assert book.custom_doc_props["threeq_format"].value == "1"
    header, quad = book["quads"].values
    assert header[:7] == ("row", "aspect", "opinion", "category", "polarity", "confidence", "text")
    assert quad[:7] == (1, "Fin", None, "food", "negative", None, "Fine")


def test_parquet_types_come_from_every_row(tmp_path):
    early, late = {"text": "a", "n": 1, "x": 1, "mixed": 1}, {"text": "b", "n": 2, "x": 0.5, "mixed": "n/a"}
    _, notes = convert(json_lines(tmp_path, *[early] * 300, late), tmp_path / "out.parquet")
    schema = pq.read_schema(tmp_path / "out.parquet")
    assert schema.types[1:4] == [pa.int64(), pa.float64(), pa.string()]
    assert len(notes) == 1 and "'mixed'" in notes[0]


@pytest.mark.parametrize("text", ["long text " * 5000, "😀" * 20_000], ids=["letters", "emoji"])
def test_a_text_too_long_for_a_cell_is_kept_whole(tmp_path, text):
    results, notes = convert(json_lines(tmp_path, {"text": text}), tmp_path / "out.xlsx")
    assert list(read_results(tmp_path / "out.xlsx")) == results
    assert "long cells" in notes[0]


def test_too_many_rows_are_refused_and_too_many_quads_go_on_in_another_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_writer, "MAX_SHEET_ROWS", 2)
    with pytest.raises(InputError, match=r"3 rows.*write \.csv or \.parquet"):
        convert(json_lines(tmp_path, *[{"text": "a"}] * 3), tmp_path / "out.xlsx")
    with read_table(json_lines(tmp_path, record := {"text": "a"})) as table:
        layout = Layout(table, survey(table), "text", quads=True)
    result = answer(1, record, "text")
    result.quads *= 3
    with write_results(tmp_path / "out.xlsx", layout) as write:
        write(record, result)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [(sheet.title, sheet.max_row - 1) for sheet in book] == [
        ("results", 1),
        ("quads", 2),
        ("quads 2", 1),
    ]


def test_a_newer_format_and_a_file_without_results_are_refused(tmp_path):
    result = Analysis(row=1, text="a").model_dump()
    assert len(list(read_results(json_lines(tmp_path, result, result | {"format": 1})))) == 2
    with pytest.raises(InputError, match="result format 2"):
        list(read_results(json_lines(tmp_path, result | {"format": 2})))
    with pytest.raises(InputError, match="holds no results"):
        list(read_results(json_lines(tmp_path, {"text": "a"})))


def test_a_users_labels_are_read_in_words_or_signs(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("text,field,mood\nGood,food,POS\n差,,负面\nUnlabelled,,\n", "utf-8")
    assert read_labelled(path) == [
        PolarityExample("Good", "positive", "food"),
        PolarityExample("差", "negative"),
    ]
    path.write_text("text,label\na,-1\nb,0\nc,1.0\n")
    assert [example.polarity for example in read_labelled(path)] == ["negative", "neutral", "positive"]


def test_labels_of_unknown_meaning_are_not_guessed(tmp_path):
    (tmp_path / "labels.csv").write_text("text,label\na,0\nb,1\n")
    with pytest.raises(InputError, match="row 1: '0' in column 'label'"):
        read_labelled(tmp_path / "labels.csv")
