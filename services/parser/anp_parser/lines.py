"""The form in which every format hands over a table: a line of text a row, its cells joined by `CELL`."""

from collections.abc import Iterable, Iterator
from itertools import islice

import polars as pl

CELL = "\x1f"
BREAK = "\x1e"
"""Stands for a line break inside a CSV's cell."""
CHUNK_ROWS = 12_000
LINES = pl.Schema({"row": pl.UInt32, "line": pl.String})


def cells_of(line: str) -> list[str]:
    # PostgreSQL stores no NUL.
    return line.replace(BREAK, "\n").replace("\0", "\N{REPLACEMENT CHARACTER}").split(CELL)


def numbered(lines: Iterable[str], first_row: int = 1) -> Iterator[pl.DataFrame]:
    """Chunks with the columns `row` and `line`."""
    rest = iter(lines)
    while chunk := list(islice(rest, CHUNK_ROWS)):
        yield pl.Series("line", chunk, pl.String).to_frame().with_row_index("row", first_row)
        first_row += len(chunk)
