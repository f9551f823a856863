"""A station's CNPJ, names and address, from any source that lists stations."""

from functools import lru_cache

import polars as pl

from anp_contracts.cnpj import parse_cnpj
from anp_contracts.errors import BadFile
from anp_contracts.text import CPF_MASK, CPF_PATTERN
from anp_contracts.vocabulary import ErrorCode
from anp_parser.columns import Judge
from anp_parser.ledger import Ledger
from anp_parser.sheet import Sheet

DESCRIPTION = ("legal_name", "trade_name", "street", "number", "complement", "district", "cep")

_SCIENTIFIC = r"(?i)^\s*\d([.,]\d+)?E\+\d+\s*$"
_parse_cnpj = lru_cache(maxsize=16_384)(parse_cnpj)  # one week's stations are mostly the last week's


class Cnpjs:
    """Judges a sheet's CNPJs, and notices when a spreadsheet has rounded them away."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._judge = Judge(_parse_cnpj, pl.String)

    def __call__(self, rows: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """Each row's bare CNPJ, and its reason."""
        cnpjs, reasons = self._judge(rows["cnpj"])
        if reasons.count() * 2 > len(rows):
            rounded = rows.filter(pl.col("cnpj").str.contains(_SCIENTIFIC))
            if len(rounded) * 2 > len(rows):
                raise BadFile(
                    ErrorCode.DAMAGED_BY_SPREADSHEET,
                    f"The CNPJs are in scientific notation, such as {rounded['cnpj'][0].strip()[:40]!r} at "
                    f"{self._sheet.where(rounded['row'][0])}: a spreadsheet saved them without their last "
                    "digits. Import the original file, or format the column as text before saving.",
                )
        return cnpjs, reasons


def describe(rows: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    """`rows` with the `DESCRIPTION` columns as the stations batch has them."""
    rows = ledger.texts(rows, *DESCRIPTION)
    # House number 2.360, typed with its thousands dot, reaches the file as the decimal 2.36 or 2,36.
    grouped = pl.col("number").str.extract_groups(r"^([1-9][0-9]?)[.,]([0-9]{1,3})$").struct
    # A numeric cell drops a CEP's leading zero, and no CEP starts with two.
    cep = pl.col("cep").str.replace(r"[.,]0$", "").str.replace_all(r"[-., ]", "").str.zfill(8)
    rows = rows.with_columns(
        pl.col("legal_name", "trade_name").str.replace_all(CPF_PATTERN, CPF_MASK),
        cep,
        number=pl.when(grouped[1] == "0")
        .then(grouped[0])
        .otherwise(pl.coalesce(grouped[0] + grouped[1].str.pad_end(3, "0"), "number")),
    )
    return ledger.void(
        rows,
        cep=~pl.col("cep").str.contains(r"^(0[1-9]|[1-9][0-9])[0-9]{6}$"),
        # What is left of a number that a spreadsheet took for a time of day (1:00) or for a power of ten (19 E 21).
        number=pl.col("number").str.contains(r"^(0[.,][0-9]{4,}|[0-9]{12,})$"),
    )
