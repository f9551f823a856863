"""ANP's weekly survey: a workbook of stations and one of summaries for each week."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from anp_contracts.data_source import ANP, DataSource, FileKind, Schedule
from anp_contracts.links import ANP_PRICES, Link, Page
from anp_contracts.text import fold
from anp_contracts.vocabulary import Table, survey_week

WEEKLY_LISTING = f"{ANP_PRICES}/levantamento-de-precos-de-combustiveis-ultimas-semanas-pesquisadas"
WEEKLY_FILES = f"{ANP_PRICES}/arquivos-lpc/"

UNSURVEYED = (date(2020, 8, 23), date(2020, 10, 17))
"""ANP had no survey in these weeks, so no file has them."""

STATIONS = FileKind(
    name="weekly-stations",
    parser_version="2",
    tables=(Table.PRICES, Table.STATIONS, Table.PLACES),
    rank=1,
    creates_stations=True,
    owns_its_week=True,
)
SUMMARY = FileKind(
    name="weekly-summary",
    parser_version="2",
    tables=(Table.SUMMARIES, Table.PLACES),
    rank=None,
    summary_of=STATIONS.name,
)

# Only the end of a week always has its year. A notice may name days too, but does not begin with them.
_WEEK = re.compile(r"\s*\d{1,2}(?:/\d{1,2})?(?:/\d{4})?\s*(?:a|à|-|–)\s*(\d{1,2})/(\d{1,2})/(\d{4})", re.I)


def _links(page: Page) -> Iterator[Link]:
    week: tuple[date, date] | tuple[None, None] = (None, None)
    for text, url in page:
        if url is None:
            if match := _WEEK.match(text):
                with suppress(ValueError, OverflowError):
                    # Some headings are a day off, so the middle of the week decides.
                    sunday = survey_week(date(*map(int, reversed(match.groups()))) - timedelta(days=3))
                    week = (sunday, sunday + timedelta(days=6))
        # Its words are enough: if ANP moves its files, the fetcher's refusal shows, where silence would not.
        elif fold(text).startswith("PRECOS MEDIOS SEMANAIS"):
            yield Link(url, SUMMARY.name, *week)
        elif fold(text).startswith("PRECOS POR POSTO") or url.startswith(WEEKLY_FILES):
            yield Link(url, STATIONS.name, *week)


SOURCE = DataSource(
    name="weekly",
    kinds=(STATIONS, SUMMARY),
    credit=ANP,
    url=WEEKLY_FILES,
    listing=WEEKLY_LISTING,
    links=_links,
    schedule=Schedule(recent_periods=4),
    position=1,
)
