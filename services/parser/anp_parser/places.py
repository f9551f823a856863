"""The states and municipalities that a file names, numbered for its places batch."""

from collections import Counter

import polars as pl

from anp_contracts.batches import SCHEMAS
from anp_contracts.messages.rows import Table
from anp_contracts.places import parse_uf
from anp_parser.columns import Judge, tidy, unusable
from anp_parser.days import tally
from anp_parser.ledger import Ledger
from anp_parser.lines import CELL

PLACE = pl.concat_str("uf", "municipality", separator=CELL).alias("place")
"""A row's raw state and municipality as one text."""


class Places:
    def __init__(self) -> None:
        self._numbers: dict[tuple[str | None, str | None], int] = {}
        self._by_text: dict[str, int] = {}
        self._rows: Counter[int] = Counter()
        self._judge = Judge(self._by_text.__getitem__, pl.UInt32)
        self._ufs = Judge(parse_uf, pl.String)

    def number(self, texts: pl.Series) -> pl.Series:
        """The place of each `PLACE` text."""
        if new := [text for text in texts.unique(maintain_order=True) if text not in self._by_text]:
            parts = pl.Series(new).str.splitn(CELL, 2).struct.rename_fields(["uf", "name"]).struct.unnest()
            names = parts.select(tidy(pl.col("name"))).select(pl.when(~unusable(pl.col("name"))).then("name"))
            for text, uf, name in zip(new, self._ufs(parts["uf"])[0], names["name"], strict=True):
                self._by_text[text] = self._numbers.setdefault((uf, name), len(self._numbers))
        return self._judge(texts)[0]

    def count(self, texts: pl.Series) -> pl.Series:
        """`number`, for accepted rows."""
        numbers = self.number(texts)
        self._rows += tally(numbers)
        return numbers

    def write(self, ledger: Ledger) -> None:
        rows = [(uf, name, self._rows[number]) for (uf, name), number in self._numbers.items()]
        ledger.write(Table.PLACES, pl.DataFrame(rows, SCHEMAS[Table.PLACES], orient="row"))
