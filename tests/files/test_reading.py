import datetime as dt
import io
import os
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from threeq.core import InputError
from threeq.files import find_text_column, read_table, workbook_size

CLEAN = 'id,review,stars\n1,"Nice, but\nloud",4\n2,汤太咸了，服务也不好,1\n3,The café was lovely,5\n'
RECORDS = [
    {"id": "1", "review": "Nice, but\nloud", "stars": "4"},
    {"id": "2", "review": "汤太咸了，服务也不好", "stars": "1"},
    {"id": "3", "review": "The café was lovely", "stars": "5"},
]


@pytest.fixture
def save(tmp_path):
    def save(content, name="in.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def records(path, **options):
    with read_table(path, **options) as table:
        return list(table.rows)


def texts(path, **options):
    with read_table(path, **options) as table:
        column = find_text_column(table)
        return [record.get(column) for record in table.rows]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def separated(separator):
    return CLEAN.replace(",", separator).replace(f"Nice{separator}", "Nice,")


SAME_TABLE = {
    **{name: CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "gb18030")},
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "padded": separated(", "),
    "excel's hint": "sep=|\n" + separated("|"),
    "title": "Reviews\n\n" + CLEAN,
    "padded title": "Spring export,,\n,,\n" + CLEAN,
    "export details": "Exported,2026-01-01\nBy,Ann\n" + CLEAN,
    "two header rows": "About,,Values\n" + CLEAN,
    "blank rows": CLEAN.replace("\n3", "\n\n  \n,,\n3") + ",,\n\n",
    "trailing separators": CLEAN.replace("stars", "stars,").replace(",4", ",4,"),
    "padded headings": CLEAN.replace("review", "review "),
    "old Mac line ends": CLEAN.replace("\n", "\r").replace("but\r", "but\n"),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(save, form):
    assert records(save(SAME_TABLE[form])) == RECORDS


def test_windows_1252_is_read_and_the_guess_is_told(save):
    with read_table(save("text\nIt’s a lovely café – really\n".encode("cp1252"))) as table:
        assert list(table.rows) == [{"text": "It’s a lovely café – really"}]
        assert "cp1252" in table.notes[0]


def test_a_guess_is_quoted_where_it_first_matters(save):
    with read_table(save(("id,text\n" + "1,Fine\n" * 50 + "2,汤太咸了\n").encode("gb18030"))) as table:
        assert "2,汤太咸了" in table.notes[0]


def test_valid_utf8_is_never_taken_for_another_encoding(save):
    assert texts(save("text\nÃ©tÃ© donâ€™t\n")) == ["Ã©tÃ© donâ€™t"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_a_character_cut_by_the_end_of_the_sample_does_no_harm(save, monkeypatch, encoding):
    path = save(("text\n" + "屏幕很清楚，可是电池不行\n" * 20).encode(encoding))
    for size in range(120, 124):
        monkeypatch.setattr("threeq.files.reading._FILE_HEAD", size)
        assert texts(path) == ["屏幕很清楚，可是电池不行"] * 20


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_an_emoji_in_utf16_is_not_taken_for_a_line_end(save, monkeypatch, encoding):
    path = save(("\ufefftext\n" + "nice 😊 soup 😍\n" * 20).encode(encoding))
    for size in range(120, 152):
        monkeypatch.setattr("threeq.files.reading._FILE_HEAD", size)
        assert texts(path) == ["nice 😊 soup 😍"] * 20


def test_a_named_encoding_is_used(save):
    assert texts(save("評論\n螢幕很清楚\n".encode("big5")), encoding="big5") == ["螢幕很清楚"]


def test_cells_that_look_like_null_or_numbers_stay_as_typed(save):
    assert texts(save("id,text\n1,NA\n2,null\n3,007\n4,10/10\n")) == ["NA", "null", "007", "10/10"]


def test_one_column_keeps_its_unquoted_commas_and_its_blanks(save):
    content = 'review\nNice, but loud\n""\n\n"Quoted, too"\n"Great" stuff, really\nSlow, sadly\n'
    assert texts(save(content)) == [
        "Nice, but loud",
        "",
        "Quoted, too",
        '"Great" stuff, really',
        "Slow, sadly",
    ]


def test_a_list_of_texts_is_not_cut_at_its_commas(save):
    assert texts(save("said\nNice, but loud\nSlow, sadly\n")) == ["Nice, but loud", "Slow, sadly"]
    assert texts(save("Nice, but loud\nGood\n"), header=False) == ["Nice, but loud", "Good"]
    lines = ["Nice, but loud", "Slow, sadly", "Good food, bad service, ok"]
    assert texts(save("\n".join(lines)), header=False) == lines
    assert len(records(save("pos, Nice\nneg, Slow\n"), header=False)[0]) == 2


@pytest.mark.parametrize(
    ("name", "content", "columns", "rows"),
    [
        ("in.csv", "name,said\nAnn,Great soup\nBob,No comment\nCy,Cold\n", ["name", "said"], 3),
        ("in.csv", "用户,意见\n张三,很好吃\n李四,默认评价\n王五,太咸\n", ["用户", "意见"], 3),
        ("in.csv", 'a,"Good, overall?",b\nAnn,Yes,x\nBob,No comment,y\n', ["a", "Good, overall?", "b"], 2),
        ("in.csv", "id;said\n1;Bad, no comment\n2;Fine\n", ["id", "said"], 2),
        ("in.csv", "review\nNice soup\nBad service, no comment\nCold\n", ["review"], 3),
        ("in.txt", "Nice video, great content\nSlow, sadly\n", ["text"], 2),
        ("in.txt", "id\tAny other comments\n1\tFine\n", ["id", "Any other comments"], 1),
        ("in.csv", "Customer reviews\nid,said\n1,Fine\n2,Cold\n", ["id", "said"], 2),
        ("in.csv", "Customer reviews\nwho,city,said\n" + "Ann,Rome,Fine\n" * 10, ["who", "city", "said"], 10),
        ("in.csv", "评论\n很好,不错,好吃,再来\n太咸,不吃了,差,贵\n", ["评论"], 2),
        ("in.csv", "Exported by,Ann\n序号,用户评论\n1,很好\n", ["序号", "用户评论"], 1),
    ],
)
def test_a_text_or_title_that_sounds_like_a_heading_costs_no_row(save, name, content, columns, rows):
    with read_table(save(content, name)) as table:
        assert (table.columns, len(list(table.rows))) == (columns, rows)


@pytest.mark.parametrize(
    ("above", "named"),
    [
        ("id,said,,,,", ["id", "said"]),
        (",review,,,,", ["review"]),
        ("Spring export,,,,,\nid,said,shop,,,", ["id", "said", "shop"]),
        ("Shop,,,Scores,,\nNo.,Said,Where,2024,2025,2026", ["No.", "Said", "Where", "2024", "2025", "2026"]),
        (",,Reviews,,,\na,b,c,d,e,f", list("abcdef")),
    ],
)
def test_a_header_that_names_few_columns_is_no_title(save, tmp_path, above, named):
    content = above + "\n1,Fine,north,4,5,6\n2,Cold,south,1,2,3\n3,Hot,north,1,2,3\n"
    cells = [[cell or None for cell in line.split(",")] for line in content.splitlines()]
    for path in (save(content), workbook(tmp_path / "in.xlsx", data=cells)):
        found = records(path)
        assert ([name for name in found[0] if not name.startswith("column_")], len(found)) == (named, 3)


def test_a_tsv_without_quoting_keeps_its_quotes(save):
    content = 'id\ttext\n1\t"Best" ever\n2\t"Never closed\n3\tFine\n'
    assert texts(save(content, "in.tsv")) == ['"Best" ever', '"Never closed', "Fine"]


def test_two_stray_quotes_in_a_tsv_swallow_no_row(save):
    content = 'id\ttext\n1\t"Never closed\n2\tFine\n3\tIt is 15"\n4\t"Two\nlines"\n'
    assert texts(save(content, "in.tsv")) == ['"Never closed', "Fine", 'It is 15"', "Two\nlines"]


def test_blank_and_repeated_headings_lose_no_cell(save):
    assert records(save(",text,note,note\n0,Fine,a,b\n")) == [
        {"column_1": "0", "text": "Fine", "note": "a", "note_4": "b"}
    ]


@pytest.mark.parametrize("heading", ["text", "said", "0"])
def test_one_column_beside_the_index_that_pandas_writes(save, tmp_path, heading):
    rows = [[None, heading], ["0", "Fine"], ["1", "Cold"]]
    expected = [{"column_1": "0", heading: "Fine"}, {"column_1": "1", heading: "Cold"}]
    assert records(save(f",{heading}\n0,Fine\n1,Cold\n")) == expected
    assert records(workbook(tmp_path / "in.xlsx", data=rows)) == expected


def test_without_a_header_columns_are_numbered(save):
    assert records(save("1,Good soup\n2,Bad soup\n"), header=False)[0] == {
        "column_1": "1",
        "column_2": "Good soup",
    }


def test_a_value_that_looks_like_a_heading_is_not_the_header(save):
    assert len(records(save("kind,said\ncomment,Nice\ncomment,Loud\nreply,Thanks\n"))) == 3


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Nice, but loud\n\nSlow, sadly\r\n", [{"text": "Nice, but loud"}, {"text": "Slow, sadly"}]),
        ("{name} is great\n", [{"text": "{name} is great"}]),
        ('{"id": 1, "text": "Fine"}\n', [{"id": 1, "text": "Fine"}]),
        ("id\treview\n1\tFine\n", [{"id": "1", "review": "Fine"}]),
    ],
)
def test_standard_input_is_told_by_its_content(monkeypatch, content, expected):
    reading, writing = os.pipe()
    os.write(writing, content.encode())
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
        assert records("-") == expected


def test_json_lines_may_hold_strings_nulls_and_half_an_emoji(save):
    assert texts(save('"Fine"\nnull\n\n{"text": "cut \\ud83d"}\n', "in.jsonl")) == [
        "Fine",
        None,
        "cut \ufffd",
    ]


def test_a_workbook_keeps_its_cell_types(tmp_path):
    row = [1, "007", 4.5, True, dt.date(2026, 1, 31), dt.datetime(2026, 1, 31, 8, 30), "#N/A"]
    path = workbook(tmp_path / "in.xlsx", data=[["Spring export"], [], list("abcdefg"), row, [], [2, "x"]])
    first, second = records(path)
    assert [(cell, type(cell)) for cell in first.values()] == [(cell, type(cell)) for cell in row]
    assert second["c"] is None


def test_a_table_need_not_start_in_the_first_cell(tmp_path):
    rows = [[], [None, "Spring export"], [], [None, "id", "text"], [None, 1, "Fine"]]
    with read_table(workbook(tmp_path / "in.xlsx", data=rows)) as table:
        assert list(table.rows) == [{"id": 1, "text": "Fine"}]
        assert "line 4" in table.notes[0]


def test_the_sheet_with_texts_wins_over_a_cover_sheet(tmp_path):
    path = workbook(tmp_path / "in.xlsx", cover=[["Survey"]], may=[["text"], ["A"]], june=[["text"], ["B"]])
    with read_table(path) as table:
        assert list(table.rows) == [{"text": "A"}]
        assert "'june'" in table.notes[0]
    assert texts(path, sheet="june") == ["B"]


def test_formatted_but_empty_rows_are_not_records(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["序号", "comment"])
    book.active.append([1, "底盘很稳"])
    book.active["BH1048000"].number_format = "0.00"
    book.save(tmp_path / "in.xlsx")
    assert records(tmp_path / "in.xlsx") == [{"序号": 1, "comment": "底盘很稳"}]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("rating,variation,verified_reviews,feedback\n5,Charcoal Fabric,Love it,1\n", "verified_reviews"),
        ("index,reviewbody,star\n1,味道还凑合,4.0\n", "reviewbody"),
        ("review_id,review_title,review_text\nR1,Not bad,Not bad at all\n", "review_text"),
        ("用户,评论内容\n张三,很好\n", "评论内容"),
        ("who,said\nAnn Lee,The soup was cold and the waiter never came back\n", "said"),
        ("note,text\nA long remark that is not the text,007\n", "text"),
    ],
)
def test_a_plain_text_column_is_found(save, content, expected):
    with read_table(save(content)) as table:
        assert find_text_column(table) == expected


@pytest.mark.parametrize(
    ("content", "listed"),
    [
        ("id,pros,cons\n1,The screen is bright,The battery is weak\n", "2 'pros', 3 'cons'"),
        ("id,comments,said\n1,,The soup was cold and came late\n", "2 'comments', 3 'said'"),
        ("id,stars\n1,5\n", "1 'id', 2 'stars'"),
    ],
)
def test_an_unclear_text_column_is_asked_for(save, content, listed):
    with read_table(save(content)) as table:
        with pytest.raises(InputError, match=f"{listed} with --text-column"):
            find_text_column(table)
        assert find_text_column(table, "2") == find_text_column(table, table.columns[1].upper())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", 'id,text\n1,"a\nb"\n2,"open\n3,x\n', "line 4: a quote opens here"),
        ("in.csv", "id,text\n1,Fine\n2,Nice, but loud\n3,Fine\n", "line 3: 3 cells in a table of 2"),
        ("in.csv", "text\n" + "x" * 10_000_001, "line 2: over the limit"),
        ("in.csv", 'id,text\n1,"' + ("x" * 100_000 + "\n") * 101, "line 2: over the limit"),
        ("in.csv", "text\nFine\n".encode("utf-16-le"), "--encoding utf-16-le"),
        ("in.csv", bytes(range(255, 0, -1)), "line 1: not valid utf-8 text"),
        ("in.csv", "", "is empty"),
        ("in.csv", "id,text\n" + "a," * 50_000, "line 2: over the limit of 16,000 columns"),
        ("in.jsonl", '{"text": "a"}\n{"text": \n', "line 2: not JSON"),
        ("in.json", '[{"text": "a"}]', "line 1: not an object"),
        ("in.jsonl", '{"a":' * 101 + "1" + "}" * 101, "line 1: nested deeper"),
        ("in.jsonl", "[" * 100_000, "line 1: nested deeper"),
        ("in.xlsx", b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        ("in.xlsx", "id,text\n", "not what its ending says"),
        ("in.parquet", b"PAR1 cut short", "cannot be read as Parquet"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_broken_file_names_its_cause(save, name, content, message):
    with pytest.raises(InputError, match=message):
        texts(save(content, name))


def test_a_bad_byte_names_its_line(save):
    with pytest.raises(InputError, match="line 5002: not valid utf-8"):
        texts(save(b"text\n" + b"Fine\n" * 5000 + b"caf\xe9\n"), encoding="utf-8")


def test_one_damaged_character_does_not_turn_utf8_into_another_encoding(save):
    lines = ("text\n" + "屏幕很清楚好\n" * 20).encode()
    with pytest.raises(InputError, match="line 22: not valid utf-8"):
        texts(save(lines + "电池".encode()[:4] + b"\n"))


def test_a_workbook_that_unpacks_too_far_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_size, "MAX_WORKBOOK_BYTES", 1 << 20)
    with zipfile.ZipFile(tmp_path / "in.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(2 << 20))
    with pytest.raises(InputError, match="unpacks to 2 MB"):
        records(tmp_path / "in.xlsx")


@pytest.mark.parametrize(
    ("heading", "stray", "columns"), [("A1", "XFD1048576", "16,384"), ("BH1", "A1048576", "60")]
)
def test_a_stray_cell_that_would_take_gigabytes_is_refused(tmp_path, heading, stray, columns):
    book = openpyxl.Workbook()
    book.active[heading], book.active[stray] = "text", "x"
    book.save(tmp_path / "in.xlsx")
    with pytest.raises(InputError, match=f"1,048,576 rows and {columns} columns.*stray cell"):
        records(tmp_path / "in.xlsx")


@pytest.mark.skipif("THREEQ_DATA_DIR" not in os.environ, reason="needs the public data")
@pytest.mark.parametrize(
    ("name", "rows"), [("alexa.tsv", 3150), ("dianping.csv", 100), ("car-reviews.xlsx", 212)]
)
def test_real_exports_need_no_options(name, rows):
    found = texts(Path(os.environ["THREEQ_DATA_DIR"], "exports", name))
    assert len(found) == rows
    assert len(set(found)) > rows / 2
