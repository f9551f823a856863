"""Fuel quality monitoring (PMQC), of which only the points where samples were taken are kept."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from statistics import median

import polars as pl

from anp_contracts.batches import STATION_KEY
from anp_contracts.messages.rows import Dataset, Table
from anp_contracts.sources.pmqc import KIND
from anp_contracts.vocabulary import Reason
from anp_parser.columns import Judge, because
from anp_parser.days import refuse_month_first, rows_by_week, tally
from anp_parser.layout import Layout
from anp_parser.ledger import Ledger, Reading
from anp_parser.outliers import main_period
from anp_parser.sheet import Sheet
from anp_parser.stations import Cnpjs

_TEXTS = ("latitude", "longitude", "address", "complement")


def _samples(sheet: Sheet, ledger: Ledger) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The day of each sound row, and the points of those rows."""
    cnpjs, days = Cnpjs(sheet), Judge(ledger.day, pl.Date)
    day_texts, dated, points = Counter[str](), [], []
    for rows in ledger.chunks(sheet, "cnpj", "source_date", *_TEXTS):
        day_texts.update(tally(rows["source_date"]))
        (cnpj, bad_cnpj), (day, bad_day) = cnpjs(rows), days(rows["source_date"])
        rows = ledger.texts(ledger.sift(sheet, rows.with_columns(cnpj, day), bad_cnpj, bad_day), *_TEXTS)
        dated.append(rows.select("row", "source_date"))
        located = rows.filter(pl.col("latitude").is_not_null() | pl.col("longitude").is_not_null())
        points.append(located.drop("row").unique(maintain_order=True))
    refuse_month_first(day_texts, ledger.job.today)
    return pl.concat(dated), pl.concat(points).unique(maintain_order=True)


def read(sheets: Sequence[Sheet], ledger: Ledger) -> Reading:
    """A sample has a row for each assay and point. All are accepted, and each point is written once."""
    dated, points = zip(*(_samples(sheet, ledger) for sheet in sheets), strict=True)
    ledger.require_rows()
    inside = pl.col("source_date").is_between(*main_period(tally(pl.concat(dated)["source_date"])))
    rows_by_day = Counter[date]()
    for sheet, rows in zip(sheets, dated, strict=True):
        rows = ledger.sift(sheet, rows, because(~inside, Reason.OUTSIDE_PERIOD, "source_date"))
        rows_by_day += tally(rows["source_date"])
    found = pl.concat(points).filter(inside).unique(maintain_order=True)
    ledger.write(Table.POINTS, found.with_columns(STATION_KEY, srid=pl.lit("4674")))
    weeks = rows_by_week(rows_by_day)
    dataset = Dataset(
        key=f"{KIND.name}/{min(rows_by_day):%Y-%m}..{max(rows_by_day):%Y-%m}",
        kind=KIND.name,
        series=KIND.name,
        first_day=min(weeks),
        last_day=max(weeks) + timedelta(days=6),
    )
    # By the week, so that a month's file can be compared with a year's.
    return Reading(dataset, weeks.total(), volume=median(weeks.values()))


_NOT_KEPT = (
    "IdNumeric GrupoProduto Produto RazaoSocialPosto Distribuidora Bairro Município Uf RegiaoPolitica Ensaio "
    "Resultado UnidadeEnsaio Conforme"
)

PMQC = Layout(
    kind=KIND,
    title="fuel quality (PMQC) file",
    headers={
        "DataColeta": "source_date",
        "CnpjPosto": "cnpj",
        "Endereço": "address",
        "Complemento": "complement",
        "Latitude": "latitude",
        "Longitude": "longitude",
        **{name: name for name in _NOT_KEPT.split()},
    },
    essential=("source_date", "cnpj", "latitude", "longitude"),
    read=read,
)
