"""From a listing page to its data links. A period found here only selects what to fetch."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from anp_contracts import sources
from anp_contracts.text import fold
from anp_contracts.vocabulary import Kind, survey_week

_MONTHS = "JANEIRO FEVEREIRO MARCO ABRIL MAIO JUNHO JULHO AGOSTO SETEMBRO OUTUBRO NOVEMBRO DEZEMBRO"
# Only the end of a week always has its year. A notice may name days too, but does not begin with them.
_WEEK = re.compile(r"\s*\d{1,2}(?:/\d{1,2})?(?:/\d{4})?\s*(?:a|à|-|–)\s*(\d{1,2})/(\d{1,2})/(\d{4})", re.I)
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")


@dataclass(frozen=True)
class Link:
    url: str
    kind: Kind
    first_day: date | None = None
    last_day: date | None = None
    """None for an address whose content is always the current one."""
    series: str = ""
    """Which fuels a semester or a month has: `automotive` or `lpg`."""

    @property
    def name(self) -> str:
        if self.kind is Kind.RESELLERS_API:
            return sources.ResellersQuery.at(self.url).name
        if self.kind in (Kind.MUNICIPALITIES, Kind.BOUNDARIES):
            return f"ibge-{self.kind}.json"
        return "".join(filter(str.isprintable, unquote(urlsplit(self.url).path.rpartition("/")[2])))


def _walk(page: bytes, base: str) -> Iterator[tuple[str, str | None]]:
    """In reading order: the text of each heading and paragraph, and the text and address of each link."""
    for node in LexborHTMLParser(page).css("h1, h2, h3, h4, h5, h6, p, a[href]"):
        if node.tag != "a":
            yield node.text(), None
        # An editor leaves links with no text behind, which no visitor can follow.
        elif text := node.text().strip():
            with suppress(ValueError):
                url = urldefrag(urljoin(base, (node.attributes["href"] or "").strip())).url
                if len(url) <= 1000 and not url.lower().endswith((".pdf", ".doc", ".docx")):
                    # `/view` is the site's page about a file.
                    yield text, url.removesuffix("/view")


def _distinct(links: Iterable[Link]) -> list[Link]:
    """An address that is linked twice keeps its first place, which is the newest."""
    found: dict[str, Link] = {}
    for link in links:
        found.setdefault(link.url, link)
    return list(found.values())


def _months(year: int, first: int, last: int) -> tuple[date, date]:
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])


def semester_of(day: date) -> tuple[date, date]:
    return _months(day.year, 1, 6) if day.month <= 6 else _months(day.year, 7, 12)


def _weekly(page: bytes) -> Iterator[Link]:
    week: tuple[date, date] | tuple[None, None] = (None, None)
    for text, url in _walk(page, sources.WEEKLY_LISTING):
        if url is None:
            if match := _WEEK.match(text):
                with suppress(ValueError, OverflowError):
                    # Some headings are a day off, so the middle of the week decides.
                    sunday = survey_week(date(*map(int, reversed(match.groups()))) - timedelta(days=3))
                    week = (sunday, sunday + timedelta(days=6))
        # Its words are enough: if ANP moves its files, the fetcher's refusal shows, where silence would not.
        elif fold(text).startswith("PRECOS MEDIOS SEMANAIS"):
            yield Link(url, Kind.WEEKLY_SUMMARY, *week)
        elif fold(text).startswith("PRECOS POR POSTO") or url.startswith(sources.WEEKLY_FILES):
            yield Link(url, Kind.WEEKLY_STATIONS, *week)


def _history(page: bytes) -> Iterator[Link]:
    series, months = "", _MONTHS.split()
    for text, url in _walk(page, sources.HISTORY_LISTING):
        words = fold(text)
        if url is None:
            if words:
                series = "lpg" if words.startswith("GLP") else "automotive"
        elif match := re.fullmatch(r"([12]) ?O? SEMESTRE (?:DE )?(20\d\d)", words):
            yield Link(
                url, Kind.PRICE_HISTORY, *semester_of(date(int(match[2]), 6 * int(match[1]), 1)), series
            )
        elif not url.startswith(sources.HISTORY_FILES):
            continue
        elif url.startswith(f"{sources.HISTORY_FILES}qus/"):
            yield Link(url, Kind.PRICE_HISTORY)
        elif year := _YEAR.search(f"{words} {url}"):
            if words.partition(" ")[0] in months:
                month = months.index(words.partition(" ")[0]) + 1
                yield Link(url, Kind.PRICE_HISTORY, *_months(int(year[0]), month, month), series)
            else:
                yield Link(url, Kind.PRICE_HISTORY, *_months(int(year[0]), 1, 12))


def _pmqc(page: bytes) -> Iterator[Link]:
    for _, url in _walk(page, sources.PMQC_LISTING):
        if url and (match := re.search(r"/pmqc[_-](20\d\d)(?:[_-](0[1-9]|1[0-2]))?\.zip$", url, re.I)):
            first, last = (int(match[2]), int(match[2])) if match[2] else (1, 12)
            yield Link(url, Kind.PMQC, *_months(int(match[1]), first, last))


_READERS: dict[str, Callable[[bytes], Iterator[Link]]] = {
    "weekly": _weekly,
    "history": _history,
    "pmqc": _pmqc,
}


def read_listing(source: str, page: bytes) -> list[Link]:
    return _distinct(_READERS[source](page))


def read_index(page: bytes, folder: str, kind: Kind) -> list[Link]:
    """The ZIP files in a web server's index of a folder."""
    return _distinct(
        Link(url, kind) for _, url in _walk(page, folder) if url and url.lower().endswith(".zip")
    )
