"""CSV, streamed. No CSV library both keeps ANP's bare quotes and reports each row of the wrong length."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import polars as pl

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import ErrorCode
from anp_parser.header import HEAD_ROWS, SEPARATORS, Header, find_header, split_at_commas
from anp_parser.job import Job
from anp_parser.layout import Layout
from anp_parser.limits import enforce
from anp_parser.lines import BREAK, CELL
from anp_parser.sheet import Sheet

_LONGEST_LINE = 1024 * 1024
_LONGEST_QUOTED = 4096

# A quote is special only around a whole field. `POSTO "X" LTDA` and `"X" POSTO` are plain text.
_OPENING = rf'"(?:(?<![^{CELL}\n]")|(?<={CELL} "))((?:[^"]|""){{0,{_LONGEST_QUOTED}}}+)'
_QUOTED = re.compile(rf'{_OPENING}" *(?![^{CELL}\n])')
_UNCLOSED = re.compile(rf"{_OPENING}\Z")


def csv_sheet(blocks: Iterator[str], layouts: Sequence[Layout], job: Job) -> tuple[Layout, Sheet] | None:
    """The table in some text, or None if it has no known header."""
    first = next(blocks)
    head = "\n".join(first[:_LONGEST_LINE].split("\n", HEAD_ROWS)[:HEAD_ROWS])
    for separator in SEPARATORS:
        header = find_header(_unquote(_mark(head, separator), separator, 10).split("\n"), layouts)
        if header is None:
            continue
        if separator != "," and header.cells[-1].rstrip().endswith(","):
            raise split_at_commas(f"row {header.row}")
        return header.layout, Sheet(
            None, header, _lines(chain([first], blocks), separator, header, job), job.folder
        )
    return None


def _lines(blocks: Iterable[str], separator: str, header: Header[Layout], job: Job) -> Iterator[pl.DataFrame]:
    row = 1
    for text in _whole_rows(_mark(block, separator) for block in blocks):
        lines = pl.read_lines(_unquote(text, separator, len(header.cells)).encode(), name="line")
        lines = lines.with_row_index("row", row)
        row += len(lines)
        enforce(job.limits, header.layout.row_limit, row - 1 - header.row, "The CSV has at least {} rows")
        yield lines


def _mark(text: str, separator: str) -> str:
    return text.replace(CELL, " ").replace(separator, CELL)


def _whole_rows(blocks: Iterable[str]) -> Iterator[str]:
    """The same text, cut only between rows."""
    rest = ""
    for block in blocks:
        text = rest + block
        cut = text.rfind("\n") + 1
        while cut and (quote := _UNCLOSED.search(text, max(cut - 2 * _LONGEST_QUOTED - 1, 0), cut)):
            cut = text.rfind("\n", 0, quote.start()) + 1
        rest = text[cut:]
        if len(rest) > _LONGEST_LINE:
            raise BadFile(
                ErrorCode.LIMIT_EXCEEDED,
                f"The CSV has a line of more than {_LONGEST_LINE:,} characters, so it is damaged. Download it again.",
            )
        if cut:
            yield text[:cut]
    if rest:
        yield rest


def _unquote(text: str, separator: str, width: int) -> str:
    def plain(quoted: re.Match[str]) -> str:
        field = quoted[1]
        # Two stray quotes on different rows must not swallow the rows between them.
        if "\n" in field and field.count(CELL) * 2 >= width:
            return quoted[0]
        return field.replace('""', '"').replace(CELL, separator).replace("\n", BREAK)

    return _QUOTED.sub(plain, text)
