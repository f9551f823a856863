"""IBGE's national register of addresses (CNEFE), of which only establishments are kept."""

from collections.abc import Iterator, Sequence

import polars as pl

from anp_contracts.messages.rows import Dataset, Table
from anp_contracts.sources.cnefe import KIND
from anp_contracts.vocabulary import Reason
from anp_parser.columns import Judge, because
from anp_parser.layout import Layout
from anp_parser.layouts.boundaries import area_of
from anp_parser.layouts.municipalities import parse_code
from anp_parser.ledger import BATCH_ROWS, Ledger, Reading
from anp_parser.sheet import Sheet
from anp_parser.spool import regroup

# COD_ESPECIE: private and collective households, and buildings under construction, which mostly become households.
_DWELLINGS = (1, 2, 7)
# Farming, teaching, health, other (shops and stations), religious.
_ESTABLISHMENTS = (3, 4, 5, 6, 8)
_COMPLEMENTS = range(1, 6)
_TEXTS = ("street_type", "title", "street", "modifier", "district", "name")
_KILOMETRE = r"(?i)^\s*(KM|QUILOMETRO|KILOMETRO)\s*$"


def _number(field: str) -> pl.Expr:
    """IBGE writes a decimal point, and a Brazilian spreadsheet writes it back as a comma."""
    return (
        pl.col(field)
        .str.strip_chars()
        .str.replace_many([",", "−"], [".", "-"])
        .cast(pl.Float64, strict=False)
    )


def _whole(text: pl.Expr) -> pl.Expr:
    """Digits, without the `.0` or the marks between thousands that a spreadsheet adds."""
    return text.str.replace(r"[.,]0$", "").str.replace_all(r"[-., ]([0-9]{3})", "${1}")


def _establishments(sheet: Sheet, ledger: Ledger) -> Iterator[pl.DataFrame]:
    codes, species = Judge(parse_code, pl.Int32), _number("species")
    dwelling = species.is_in([float(code) for code in _DWELLINGS]).fill_null(False)
    kept = [field for field in CNEFE.headers.values() if field not in CNEFE.headers]
    sound = {
        "species": species.is_in([float(code) for code in _ESTABLISHMENTS]),
        "latitude": _number("latitude").is_between(-90, 90),
        "longitude": _number("longitude").is_between(-180, 180),
    }
    invalid = [because(~rule.fill_null(False), Reason.INVALID_VALUE, field) for field, rule in sound.items()]
    for rows in ledger.chunks(sheet, *kept, skip=(Reason.NOT_AN_ESTABLISHMENT, dwelling)):
        code, unknown_place = codes(rows.select(_whole(pl.col("ibge_code"))).to_series())
        rows = ledger.sift(sheet, rows.with_columns(code), unknown_place, *invalid)
        yield _address(ledger.texts(rows, *_TEXTS, "number", "level", "cep"), ledger)


def _address(rows: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    rows = rows.with_columns(_whole(pl.col("number", "cep")))
    rows = ledger.void(
        rows,
        number=pl.col("number").is_not_null() & ~_number("number").is_between(0, 10**8).fill_null(False),
        level=pl.col("level").is_not_null() & ~_number("level").is_between(1, 6).fill_null(False),
        cep=~pl.col("cep").str.contains("^[0-9]{7,8}$"),
    )
    # On a highway, the kilometre stands in place of the number, or among the complements.
    by_kilometre = pl.col("modifier").str.contains(_KILOMETRE).fill_null(False)
    return rows.select(
        "ibge_code",
        "street_type",
        "district",
        _number("latitude"),
        _number("longitude"),
        _number("level"),
        pl.col("cep").str.zfill(8),
        "name",
        street=pl.concat_str("title", "street", separator=" ", ignore_nulls=True),
        number=pl.when(~by_kilometre & (_number("number") > 0)).then(_number("number")),
        kilometre=pl.coalesce(
            pl.when(by_kilometre).then(_number("number")),
            *(
                pl.when(pl.col(f"element{n}").str.contains(_KILOMETRE)).then(_number(f"value{n}"))
                for n in _COMPLEMENTS
            ),
        ),
    )


def read(sheets: Sequence[Sheet], ledger: Ledger) -> Reading:
    accepted, codes = 0, set[int]()
    for rows in regroup(_establishments(sheets[0], ledger), BATCH_ROWS // 4):
        ledger.write(Table.ADDRESSES, rows)
        accepted += len(rows)
        codes.update(rows["ibge_code"].unique())
    ledger.require_rows()
    key = f"{KIND.name}/{area_of(codes)}"
    return Reading(Dataset(key=key, kind=KIND.name, series=key), accepted)


_NOT_KEPT = (
    "COD_UNICO_ENDERECO COD_UF COD_DISTRITO COD_SUBDISTRITO COD_SETOR NUM_QUADRA NUM_FACE "
    "COD_INDICADOR_ESTAB_ENDERECO COD_INDICADOR_CONST_ENDERECO COD_INDICADOR_FINALIDADE_CONST COD_TIPO_ESPECI"
)

CNEFE: Layout = Layout(
    kind=KIND,
    title="CNEFE address file",
    headers={
        "COD_MUNICIPIO": "ibge_code",
        "CEP": "cep",
        "DSC_LOCALIDADE": "district",
        "NOM_TIPO_SEGLOGR": "street_type",
        "NOM_TITULO_SEGLOGR": "title",
        "NOM_SEGLOGR": "street",
        "NUM_ENDERECO": "number",
        "DSC_MODIFICADOR": "modifier",
        **{f"NOM_COMP_ELEM{n}": f"element{n}" for n in _COMPLEMENTS},
        **{f"VAL_COMP_ELEM{n}": f"value{n}" for n in _COMPLEMENTS},
        "LATITUDE": "latitude",
        "LONGITUDE": "longitude",
        "NV_GEO_COORD": "level",
        "COD_ESPECIE": "species",
        "DSC_ESTABELECIMENTO": "name",
        **{name: name for name in _NOT_KEPT.split()},
    },
    essential=("ibge_code", "street", "number", "latitude", "longitude", "level", "species"),
    read=read,
)
