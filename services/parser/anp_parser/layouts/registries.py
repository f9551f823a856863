"""The registries of authorised fuel stations and LPG resellers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from anp_contracts.batches import STATION_KEY
from anp_contracts.messages.rows import Dataset, Table
from anp_contracts.sources import fuel_registry, lpg_registry
from anp_parser.columns import repeats
from anp_parser.days import refuse_month_first, tally
from anp_parser.layout import Layout
from anp_parser.ledger import Ledger, Reading
from anp_parser.lines import CHUNK_ROWS
from anp_parser.places import PLACE, Places
from anp_parser.sheet import Sheet
from anp_parser.spool import ahead, regroup
from anp_parser.stations import Cnpjs, describe

# `ESTRADA DA BATALHA,  371`: the number follows the last comma, unless that is the decimal comma of `KM 80,7`.
_ADDRESS = r"(?s)^(.*)(?:,\s|,$|(\D),)(.*)$"


def register(sheet: Sheet, ledger: Ledger, *, lpg: bool, tabular: bool = True) -> Iterator[pl.DataFrame]:
    """Write the stations and places, and give the accepted rows a part at a time.

    Only a `tabular` file can have been through a spreadsheet.
    """
    cnpjs, days, places = Cnpjs(sheet), ledger.optional_days(), Places()
    listed, day_texts = [], Counter[str]()
    for rows in ledger.chunks(sheet, "cnpj", "authorised_on", "authorisation"):
        day_texts.update(tally(rows["authorised_on"]))
        cnpj, reasons = cnpjs(rows)
        listed.append(ledger.sift(sheet, rows.with_columns(cnpj, days(rows["authorised_on"])[0]), reasons))
    if tabular:
        refuse_month_first(day_texts, ledger.job.today, survey=False)
    newest_first = pl.concat(listed).sort(
        "authorised_on", "authorisation", descending=True, nulls_last=True, maintain_order=True
    )
    accepted = ledger.sift(sheet, repeats(newest_first, ["cnpj"], []).with_columns(field=pl.lit("cnpj")))
    fields = {*sheet.positions, *LPG_REGISTRY.headers.values()}
    for rows in ahead(regroup(sheet.again(accepted.select("row", bare="cnpj"), *fields), CHUNK_ROWS)):
        address = pl.col("address").str.extract_groups(_ADDRESS).struct
        rows = rows.with_columns(
            *(ledger.optional(days, rows[name]) for name in ("authorised_on", "branded_on")),
            places.count(rows.select(PLACE).to_series()),
            cnpj="bare",
            lpg=lpg,
            trade_name=pl.lit(""),
            street=pl.coalesce(address[0] + address[1].fill_null(""), "address"),
            number=address[2],
        )
        rows = ledger.texts(
            describe(rows.with_columns(STATION_KEY), ledger),
            "brand",
            "simp_code",
            "authorisation",
            "lpg_class",
        )
        # A spreadsheet takes the SIMP code for a number, and may group its digits.
        rows = rows.with_columns(pl.col("simp_code").str.replace_all(r"[.,]0$|[., ]", ""))
        ledger.write(Table.STATIONS, rows)
        yield rows
    places.write(ledger)


def read(kind: str, sheets: Sequence[Sheet], ledger: Ledger, *, lpg: bool) -> Reading:
    accepted = sum(map(len, register(sheets[0], ledger, lpg=lpg)))
    ledger.require_rows()
    return Reading(Dataset(key=kind, kind=kind, series=kind), accepted)


HEADERS = {
    "CODIGOISIMP": "simp_code",
    "CODIGOSIMP": "simp_code",
    "AUTORIZACAO": "authorisation",
    "DATAPUBLICACAO": "authorised_on",
    "RAZAOSOCIAL": "legal_name",
    "CNPJ": "cnpj",
    "ENDERECO": "address",
    "COMPLEMENTO": "complement",
    "BAIRRO": "district",
    "CEP": "cep",
    "UF": "uf",
    "MUNICIPIO": "municipality",
    "DATAVINCULACAO": "branded_on",
}
# The brand's header is what tells the two registries apart, so it is essential.
_ESSENTIAL = ("cnpj", "legal_name", "brand")

FUEL_REGISTRY = Layout(
    kind=fuel_registry.KIND,
    title="registry of fuel stations",
    headers=HEADERS | {"BANDEIRA": "brand"},
    essential=_ESSENTIAL,
    read=partial(read, fuel_registry.KIND.name, lpg=False),
)
LPG_REGISTRY = Layout(
    kind=lpg_registry.KIND,
    title="registry of LPG resellers",
    headers=HEADERS | {"DISTRIBUIDORA": "brand", "CLASSE": "lpg_class"},
    essential=_ESSENTIAL,
    read=partial(read, lpg_registry.KIND.name, lpg=True),
)
