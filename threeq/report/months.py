"""Reading a column of dates, as exports spell them, by month."""

import re
from collections.abc import Collection
from datetime import datetime

from dateutil import parser

_TIME = re.compile(
    r"[T\s]?(?<!\d)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([AP]M)?\s*(Z|UTC|GMT)?\s*([-+]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"\d{4}([-/]\d\d?|[-/.]\d\d?[-/.]\d\d?)|(19|20)\d{6}")
_YEAR_LAST = re.compile(r"(\d\d?)(?:[-/]|\.(?=\d+\.\d{4}))(\d\d?)[-/.](?:\d\d|\d{4})")
_MONTH_NAME = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_LONGEST = 60
_LEAST_DATES = 2 / 3  # a column of dates may hold the odd "n/a"
_NO_YEAR = datetime(1, 1, 1)


class Months:
    """`of` gives "2018-07" for "31-Jul-18". It is empty unless the values are a column of dates."""

    def __init__(self, values: Collection[str]) -> None:
        days = {value: _without_time(value) for value in values if len(value) <= _LONGEST}
        distinct = set(days.values())
        year_last = [match for day in distinct if (match := _YEAR_LAST.fullmatch(day))]
        # One date such as 25/03/2026 settles the order for its whole column.
        day_first = any(int(match[1]) > 12 or "." in match[0] for match in year_last)
        months = {day: _month(day, day_first) for day in distinct}
        self.of = {value: month for value, day in days.items() if (month := months[day])}
        if len(self.of) < _LEAST_DATES * len(values):
            self.of = {}
        month_first = any(int(match[2]) > 12 for match in year_last)
        self.order_is_guessed = bool(self.of and year_last) and not day_first and not month_first


def _without_time(value: str) -> str:
    return re.sub("[年月]", "-", _TIME.sub(" ", value)).strip(" ,-日号")


def _month(day: str, day_first: bool) -> str | None:
    # dateutil alone would take a rating of 5, or version 1.2.3, for a date.
    year_last = _YEAR_LAST.fullmatch(day)
    if not (year_last or _YEAR_FIRST.fullmatch(day) or _MONTH_NAME.search(day)):
        return None
    try:
        date = parser.parse(day, default=_NO_YEAR, dayfirst=day_first and bool(year_last), ignoretz=True)
    except (ValueError, OverflowError):
        return None
    return None if date.year == _NO_YEAR.year else f"{date.year:04}-{date.month:02}"
