"""How a column's values become groups, and an aspect's spellings one topic."""

from datetime import date, datetime

import pytest

from threeq.report.groups import MOST_GROUPS, group_by
from threeq.report.spellings import merge_spellings


def names(cells):
    grouping = group_by("column", cells)
    return [value or f"({kind})" for kind, value in (grouping.labels[place] for place in grouping.of_row)]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-25",
        "2026-03",
        "2026/3/25 8:05",
        "2026.03.25",
        "2026-03-25T23:59:59.120-08:00",
        "25-Mar-26",
        "March 25, 2026",
        "3/25/26 8:05 PM",
        "25/03/2026",
        "04.03.2026",
        "Wed Mar 25 11:35:52 +0000 2026",
        "2026年3月25日",
        "2026年3月25日 08:05",
        "2026年3月",
        20260325,
        date(2026, 3, 25),
        datetime(2026, 3, 25, 8, 5),
    ],
)
def test_dates_go_by_month(cell):
    assert names([cell]) == ["2026-03"]


@pytest.mark.parametrize(
    "cell", ["5", "2026", "1999.5", "1.2.3", "10.2.11", "May", "Marble 12", "10/10", "007"]
)
def test_what_only_resembles_a_date_stays_as_typed(cell):
    assert names([cell]) == [cell]


def test_one_date_settles_the_order_of_day_and_month_for_its_column():
    assert names(["03/04/2026", "25/04/2026"]) == ["2026-04", "2026-04"]
    assert names(["03/04/2026", "03/25/2026"]) == ["2026-03", "2026-03"]
    assert not group_by("day", ["03/04/2026", "03/25/2026"]).order_is_guessed
    assert group_by("day", ["03/04/2026", "05/06/2026"]).order_is_guessed


def test_months_come_in_order_before_strays_and_blanks():
    labels = group_by("day", ["n/a", None, "2026-02-01", "2025-12-31", "2026-02-02"]).labels
    assert labels == [("value", "2025-12"), ("value", "2026-02"), ("value", "n/a"), ("blank", "")]


def test_ratings_come_in_order_and_names_by_size():
    assert [name for _, name in group_by("stars", [10, "9", 9.0, 1.5]).labels] == ["1.5", "9", "10"]
    assert [name for _, name in group_by("item", ["Dot", "Show ", "Show"]).labels] == ["Show", "Dot"]


def test_the_rarest_values_are_pooled_and_no_row_is_lost():
    found = names(["", *[f"item {n}" for n in range(MOST_GROUPS + 5)], "top", "top"])
    assert (found[0], found[-1], found.count("(others)")) == ("(blank)", "top", 6)


@pytest.mark.parametrize(
    "spellings",
    [
        ["battery", "Battery", "the batteries", "ＢＡＴＴＥＲＹ"],
        ["Wi-Fi", "wifi", "wi fi"],
        ["box", "boxes"],
        ["case", "cases"],
        ["glass", "glasses"],
        ["面膜", "这款面膜", "这个面膜"],
    ],
)
def test_spellings_merge_under_the_commonest(spellings):
    [merged] = merge_spellings([*spellings[::-1], spellings[0]])
    assert (merged[0], set(merged)) == (spellings[0], set(spellings))


def test_different_things_stay_apart():
    terms = [
        "dress",
        "dressing",
        "desert",
        "dessert",
        "C",
        "C++",
        "io",
        "iOS",
        "🔥",
        "🍕",
        "这个",
        "那个",
        "A 5",
        "5",
    ]
    assert merge_spellings(terms) == [[term] for term in terms]
