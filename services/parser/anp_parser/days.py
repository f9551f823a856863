"""Days, as ANP writes them and as spreadsheets write them back."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

import polars as pl

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import ErrorCode, Reason, survey_week
from anp_parser.columns import Judge

FIRST_SURVEY = date(2001, 1, 1)
EARLIEST = date(1900, 1, 1)

_TIME = r"(?:(?:T|,?\s+)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[AP]M|Z|[-+]\d\d:?\d\d)?)?"
_FLAGS = re.ASCII | re.IGNORECASE
_DAY_FIRST = re.compile(rf"(\d\d?)[-/. ](\d\d?|[a-z]{{3}})\.?[-/. ](\d{{4}}|\d\d){_TIME}", _FLAGS)
_YEAR_FIRST = re.compile(rf"(\d{{4}})([-/.]?)(\d\d)\2(\d\d){_TIME}", _FLAGS)
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?", _FLAGS)
_SERIAL_ZERO = date(1899, 12, 30)
_MONTHS = {
    name: number
    for names in (
        "jan fev mar abr mai jun jul ago set out nov dez",
        "jan feb mar apr may jun jul aug sep oct nov dec",
    )
    for number, name in enumerate(names.split(), 1)
}


def read_day(text: str, today: date, *, month_first: bool = False) -> date | None:
    """The calendar day that the text spells. A time of day is ignored."""
    text = text.strip()
    if match := _DAY_FIRST.fullmatch(text):
        day, year = int(match[1]), int(match[3])
        month = int(match[2]) if match[2].isdigit() else _MONTHS.get(match[2].lower(), 0)
        if month_first and match[2].isdigit():
            day, month = month, day
        if len(match[3]) == 2:
            year += 2000 if 2000 + year <= today.year + 1 else 1900
    elif match := _YEAR_FIRST.fullmatch(text):
        year, month, day = int(match[1]), int(match[3]), int(match[4])
    elif match := _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(days=int(match[1]))
    else:
        return None
    try:
        return date(year, month, day)
    except ValueError:
        return None


def parse_day(text: str, today: date, earliest: date = FIRST_SURVEY) -> date | Reason:
    if not text.strip():
        return Reason.MISSING_DATE
    day = read_day(text, today)
    if day is None or day < earliest:
        return Reason.INVALID_DATE
    return Reason.FUTURE_DATE if day > today else day


def optional_days(today: date) -> Judge:
    return Judge(lambda text: parse_day(text, today, EARLIEST) if text.strip() else None, pl.Date)


def refuse_month_first(texts: Mapping[str, int], today: date, week: date | None = None) -> None:
    """Fail a file whose dates, given with their row counts, make more sense with the month first.

    Quarantine would not do: it would catch 06/13 and publish 06/12 as a day in December.
    """

    def fits(day: date | None) -> bool:
        return day is not None and (week is None or survey_week(day) == week)

    readings = {text: (read_day(text, today), read_day(text, today, month_first=True)) for text in texts}
    only_day = [text for text, (day, swapped) in readings.items() if fits(day) and not fits(swapped)]
    only_month = [text for text, (day, swapped) in readings.items() if fits(swapped) and not fits(day)]
    for_day, for_month = (sum(texts[text] for text in found) for found in (only_day, only_month))
    if for_day and for_day >= for_month:
        return
    either = {text: (day, swapped) for text, (day, swapped) in readings.items() if day and swapped}
    day_span, month_span = (_span([pair[side] for pair in either.values()]) for side in (0, 1))
    # A survey's days lie close together: 06/08, 06/09 and 06/10 are three days of June, not a day in three months.
    closer = month_span < day_span and (len(either) > 2 or month_span < 7 or bool(only_month))
    if closer or len(only_month) > 1 or for_month * 2 > sum(texts.values()):
        example = (only_month or [text for text, (day, swapped) in either.items() if day != swapped])[0]
        raise BadFile(
            ErrorCode.AMBIGUOUS_DATES,
            f"The dates seem to have the month first, such as {example.strip()!r}; ANP writes the day first. "
            "A spreadsheet set to US English does this. Import the original file, or save the dates as "
            "yyyy-mm-dd.",
        )


def _span(days: list[date]) -> int:
    return (max(days) - min(days)).days if days else 0


def rows_by_week(days: Mapping[date, int]) -> Counter[date]:
    weeks: Counter[date] = Counter()
    for day, rows in days.items():
        weeks[survey_week(day)] += rows
    return weeks


def week_of_rows(days: Mapping[date, int], remedy: str) -> date:
    """The survey week of a weekly file that does not state one: that of at least nine rows in ten."""
    weeks = rows_by_week(days)
    week, rows = weeks.most_common(1)[0]
    if rows * 10 < weeks.total() * 9:
        raise BadFile(
            ErrorCode.AMBIGUOUS_DATASET,
            f"A weekly file holds one survey week, but these rows lie in {len(weeks)}, from that of "
            f"{min(weeks)} to that of {max(weeks)}. {remedy}",
        )
    return week


def tally(column: pl.Series) -> Counter[Any]:
    return Counter(dict(column.value_counts().iter_rows()))
