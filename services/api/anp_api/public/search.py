"""Finds stations by text, whatever its accents and small mistakes."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from string import ascii_uppercase
from typing import Any, NamedTuple

from anp_api.public.cursors import NOW
from anp_contracts.cnpj import parse_cnpj
from anp_contracts.stations import station_key
from anp_contracts.text import SEARCHED_DETAILS, SEARCHED_NAMES, search_words
from anp_contracts.vocabulary import Reason
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "search.sql")

MOST_WORDS = 10
# People put these before a name that is registered without them.
GENERIC = frozenset(("AUTO", "POSTO"))
# What a station earns for a word.
WHOLE, BEGUN, ONE_EDIT, ALIKE, IN_NAME = 8, 5, 4, 2, 2


class Rank(NamedTuple):
    """A place in the results. The default lies before them all."""

    forgiving: bool | None = None
    """Whether the search had to allow for mistakes."""
    score: int = 10**6
    station_key: int = 0


class Hit(NamedTuple):
    rank: Rank
    station: Any
    """Its row of ops.station_card, with its `station_key`, and the same row as `json`."""


class _Match(NamedTuple):
    """What the index has for one word of the text: the spellings, and the stations by what they earn."""

    spellings: set[str]
    stations: dict[int, list[int]]


def _one_edit_away(word: str) -> list[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return [
        *(left + right[1:] for left, right in cuts),
        *(left + right[1::-1] + right[2:] for left, right in cuts),
        *(left + new + right[skip:] for left, right in cuts for new in ascii_uppercase for skip in (0, 1)),
    ]


async def _match(db: Connection, word: str, forgiving: bool) -> _Match:
    may_be_mistyped = forgiving and word.isalpha() and 2 < len(word) < 30
    edits = _one_edit_away(word) if may_be_mistyped else []
    may_be_begun = len(word) > 1 and not word.isdigit()
    match = _Match(set(), {})
    for spelling, in_name, keys in await db.fetch(sql.postings, word, may_be_begun, edits):
        if spelling.startswith(word):
            score = WHOLE if spelling == word else BEGUN
        else:
            score = ONE_EDIT if spelling in edits else ALIKE
        match.spellings.add(spelling)
        match.stations.setdefault(score + IN_NAME * in_name, []).extend(keys)
    return match


def _ranked(matches: list[_Match], among: set[int] | None, after: Rank) -> Iterator[tuple[int, int]]:
    """The score and key of each station that has every word, best first. Sets do the work, not loops."""
    matches = sorted(matches, key=lambda match: sum(map(len, match.stations.values())))
    by_score = {0: set[int]().union(*matches[0].stations.values())}
    if among is not None:
        by_score[0] &= among
    for match in matches:
        earlier, by_score = by_score, defaultdict(set)
        unscored = set[int]().union(*earlier.values())
        for earned, keys in sorted(match.stations.items(), reverse=True):
            found = unscored.intersection(keys)
            unscored -= found
            for score, group in earlier.items():
                by_score[score + earned] |= group & found
    for score in sorted(by_score, reverse=True):
        if score <= after.score:
            last = after.station_key if score == after.score else 0
            yield from ((score, key) for key in sorted(by_score[score]) if key > last)


def _still_has(station: Any, matches: list[_Match]) -> bool:
    """The index also holds former and unpublished descriptions. Sources space the same words in several ways."""
    text = "".join(
        search_words(" ".join(station[field] or "" for field in SEARCHED_NAMES + SEARCHED_DETAILS))
    )
    return all(any(spelling in text for spelling in match.spellings) for match in matches)


async def find_stations(
    db: Connection,
    text: str,
    limit: int,
    uf: str | None = None,
    ibge_code: int | None = None,
    after: Rank | None = None,
    at_change: int = NOW,
) -> list[Hit]:
    """The published stations with a CNPJ, or with every word of a text in their name, brand or address.

    Mistakes are allowed for only if the text as typed finds nothing. `ibge_code` needs its `uf`.
    """
    after = after or Rank()
    # A house number can pass for a CNPJ that lost its zeros.
    if len(text.strip()) > 5 and not isinstance(cnpj := parse_cnpj(text), Reason):
        rows = await db.fetch(sql.stations, at_change, [station_key(cnpj)], uf, ibge_code)
        return [Hit(after, row) for row in rows]
    words = list(dict.fromkeys(search_words(text)))[:MOST_WORDS]
    among = set(await db.fetchval(sql.in_place, uf, ibge_code)) if uf else None
    hits: list[Hit] = []
    for forgiving in (False, True) if after.forgiving is None else (after.forgiving,):
        needed = [word for word in words if word not in GENERIC] if forgiving else words
        matches = [await _match(db, word, forgiving) for word in needed or words]
        candidates = _ranked(matches, among, after) if matches else iter(())
        wanted = limit
        while len(hits) < limit and (scores := {key: score for score, key in islice(candidates, wanted)}):
            for row in await db.fetch(sql.stations, at_change, list(scores), uf, ibge_code):
                if _still_has(row, matches):
                    hits.append(Hit(Rank(forgiving, scores[row["station_key"]], row["station_key"]), row))
            wanted = min(2 * wanted, 500)
        if hits:
            break
    return hits[:limit]
