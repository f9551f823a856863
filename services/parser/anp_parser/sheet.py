"""One table of a file, read a chunk at a time."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import ErrorCode, Reason
from anp_parser.columns import because
from anp_parser.header import Columns, Header
from anp_parser.lines import CELL, cells_of
from anp_parser.spool import Spool, ahead

_BLANK = rf"^[\s{CELL}\x00\x1a]*$"  # DOS programs end a file with Ctrl-Z


class Sheet:
    """Its lines go to disk as they pass, so a layout keeps only row numbers and asks for the cells again."""

    def __init__(
        self, name: str | None, header: Header[Columns], lines: Iterable[pl.DataFrame], folder: Path
    ) -> None:
        self.name = name
        self.header = header
        self.positions = header.positions(self.where(header.row))
        self._names = [name.strip() for name in header.cells]
        self._lines = lines
        # A list of lines is in memory anyway.
        self._spool: Spool | list[pl.DataFrame] = [] if isinstance(lines, list) else Spool(folder)

    def where(self, row: int) -> str:
        return f"row {row}" if self.name is None else f"sheet {self.name!r}, row {row}"

    def split_rows(
        self, fields: tuple[str, ...], skip: pl.Expr | None
    ) -> Iterator[tuple[int, int, pl.DataFrame]]:
        """For each chunk: how many rows were read, how many of them are not blank, and those that are not skipped.

        Layouts call `Ledger.chunks`, which accounts for them.
        """
        for lines in ahead(iter(self._lines)):
            lines = lines[lines["row"].search_sorted(self.header.row, "right") :]
            read, lines = len(lines), lines.filter(~pl.col("line").str.contains(_BLANK))
            self._refuse_second_header(lines)
            filled, chunk = len(lines), self._split(lines, fields)
            if skip is not None:
                kept = chunk.select(pl.col("reason").is_not_null() | ~skip).to_series()
                lines, chunk = lines.filter(kept), chunk.filter(kept)
            self._spool.append(lines)
            yield read, filled, chunk

    def _refuse_second_header(self, lines: pl.DataFrame) -> None:
        alike = lines.filter(pl.col("line").str.contains(max(self._names, key=len), literal=True))
        for row, line in alike.iter_rows():
            if [cell.removeprefix("\ufeff").strip() for cell in cells_of(line)] == self._names:
                raise BadFile(
                    ErrorCode.REPEATED_HEADER,
                    f"The header comes again at {self.where(row)}, as if files had been joined. "
                    "Import each file by itself, or remove that row.",
                )

    def again(self, wanted: pl.DataFrame, *fields: str) -> Iterator[pl.DataFrame]:
        """`wanted`, whose `row` holds rows that have been read, with the raw text of `fields` added."""
        for lines in self._lines_of(wanted):
            yield lines.drop("line").with_columns(self._split(lines, fields).select(fields))

    def raw_cells(self, rejected: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """`rejected` with each row's `cells` as JSON, and the header of its `field` as `column`."""
        headers = {field: self._names[position] for field, position in self.positions.items()}
        for lines in self._lines_of(rejected):
            cells = {line: self._as_json(line) for line in lines["line"].unique()}
            yield lines.with_columns(
                cells=pl.col("line").replace_strict(cells, return_dtype=pl.String),
                column=pl.col("field").replace_strict(headers, default=None, return_dtype=pl.String),
            ).drop("line")

    def _lines_of(self, wanted: pl.DataFrame) -> Iterator[pl.DataFrame]:
        wanted = wanted.sort("row")
        for lines in self._spool:
            passed = wanted["row"].search_sorted(lines["row"].max() or 0, "right")
            part, wanted = wanted[:passed], wanted[passed:]
            if passed:
                yield part.join(lines, on="row", maintain_order="left")

    def _split(self, lines: pl.DataFrame, fields: tuple[str, ...]) -> pl.DataFrame:
        header, named = self.header, set(self.positions.values())
        width = max(named) + 1
        cells = pl.col("line").str.splitn(CELL, width + 1)
        cell = [pl.col("cells").struct[position] for position in range(width + 1)]
        unnamed = [cell[position] for position in range(width + 1) if position not in named]
        spare = max(len(header.cells), header.usual_width) - width
        misshapen = pl.any_horizontal(
            cell[width - 1].is_null(),
            cell[width].str.count_matches(CELL, literal=True) >= spare,
            *(~text.str.contains(_BLANK) for text in unnamed),
        )
        return lines.with_columns(cells=cells).select(
            "row",
            *(
                (cell[self.positions[field]] if field in self.positions else pl.lit("")).alias(field)
                for field in fields or dict.fromkeys(header.layout.fields.values())
            ),
            reason=because(misshapen, Reason.FIELD_COUNT),
        )

    def _as_json(self, line: str) -> str:
        cells, names = cells_of(line), self._names
        named = {
            (names[index] if index < len(names) else "") or f"column {index + 1}": cell
            for index, cell in enumerate(cells)
            if index < len(self.header.cells) + 100 and (cell or (index < len(names) and names[index]))
        }
        if rest := cells[len(names) + 100 :]:
            named["further columns"] = ";".join(rest)
        return json.dumps(named, ensure_ascii=False)
