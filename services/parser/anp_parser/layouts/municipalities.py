"""IBGE's list of municipalities."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import polars as pl

from anp_contracts.messages.rows import Dataset, Table
from anp_contracts.places import UF_OF_CODE
from anp_contracts.sources.municipalities import KIND
from anp_contracts.vocabulary import Reason
from anp_parser.columns import Judge, because, repeats
from anp_parser.formats.documents import record_sheet
from anp_parser.layout import Document
from anp_parser.ledger import Ledger, Reading


def _recognises(value: object) -> bool:
    """IBGE's lists of states and districts have an `id` and a `nome` too."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and "nome" in first and type(parse_code(str(first.get("id")))) is int


def parse_code(text: str) -> int | Reason:
    return (
        int(text)
        if re.fullmatch(r"\s*[0-9]{7}\s*", text) and int(text) // 100_000 in UF_OF_CODE
        else Reason.UNKNOWN_PLACE
    )


def read(values: Iterator[Any], ledger: Ledger) -> Reading:
    records = chain.from_iterable(value if isinstance(value, list) else [value] for value in values)
    sheet = record_sheet(records, {"id": "ibge_code", "nome": "name"}, KIND, ledger.job)
    rows = ledger.texts(ledger.whole(sheet), "name")
    codes, reasons = Judge(parse_code, pl.Int32)(rows["ibge_code"])
    rows = ledger.sift(
        sheet,
        rows.with_columns(codes),
        reasons,
        because(pl.col("name").is_null(), Reason.INVALID_VALUE, "name"),
    )
    rows = ledger.sift(sheet, repeats(rows, ["ibge_code"], ["name"]))
    ledger.require_rows()
    # The state follows from the code: `microrregiao`, which leads to it, is null for the newest municipality.
    ledger.write(
        Table.MUNICIPALITIES,
        rows.with_columns(uf=(pl.col("ibge_code") // 100_000).replace_strict(UF_OF_CODE)),
    )
    return Reading(Dataset(key=KIND.name, kind=KIND.name, series=KIND.name), len(rows))


MUNICIPALITIES = Document(KIND, _recognises, read)
