"""The weekly summary workbook, `resumo`: a sheet for each scope."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

import polars as pl

from anp_contracts.errors import BadFile
from anp_contracts.labels import label_key
from anp_contracts.messages.rows import Table
from anp_contracts.places import REGIONS, UF_CODES, parse_uf
from anp_contracts.price import parse_decimal, parse_price
from anp_contracts.sources.weekly import SUMMARY
from anp_contracts.vocabulary import ErrorCode, Fuel, Reason, Scope
from anp_parser.columns import Judge, because, repeats, tidy
from anp_parser.days import parse_day, read_day, refuse_month_first, tally, week_of_rows
from anp_parser.layout import Layout
from anp_parser.layouts.weekly_stations import weekly_dataset
from anp_parser.ledger import Ledger, Reading
from anp_parser.observations import Products
from anp_parser.outliers import implausible_prices
from anp_parser.places import PLACE, Places
from anp_parser.sheet import Sheet

_SCOPES = {
    "CAPITAIS": Scope.CAPITAL,
    "MUNICIPIOS": Scope.MUNICIPALITY,
    "ESTADOS": Scope.STATE,
    "REGIOES": Scope.REGION,
    "BRASIL": Scope.COUNTRY,
}
_PLACE_FIELDS = {
    Scope.CAPITAL: ["uf", "municipality"],
    Scope.MUNICIPALITY: ["uf", "municipality"],
    Scope.STATE: ["uf"],
    Scope.REGION: ["region"],
    Scope.COUNTRY: [],
}
_REGIONS = {label_key(name): name for name in REGIONS.values()}
_PRICES = ["mean_milli", "min_milli", "max_milli"]
_STATISTICS = ["deviation", "variation"]


def _scope(sheet: Sheet) -> Scope | None:
    """By the sheet's name or, if it was renamed, by its title `TIPO RELATÓRIO: CAPITAIS`."""
    titles = [label_key(title) for title in sheet.header.titles]
    named = (scope for name, scope in _SCOPES.items() for title in titles if f"TIPORELATORIO{name}" in title)
    return _SCOPES.get(label_key(sheet.name or "")) or next(named, None)


def _by_scope(sheets: Sequence[Sheet]) -> dict[Scope, Sheet]:
    found = {scope: sheet for sheet in sheets if (scope := _scope(sheet))}
    if missing := [name for name, scope in _SCOPES.items() if scope not in found]:
        raise BadFile(
            ErrorCode.MISSING_SHEET,
            f"A weekly summary has five sheets, and this file lacks {', '.join(missing)}. "
            "Import the whole workbook; a CSV holds only one of its sheets.",
        )
    for scope, sheet in found.items():
        fields = {field for field in ("uf", "municipality") if field in sheet.positions}
        sheet.header.require(sheet.positions, _PLACE_FIELDS[scope], sheet.where(sheet.header.row))
        if fields - set(_PLACE_FIELDS[scope]):
            raise BadFile(
                ErrorCode.UNKNOWN_HEADER,
                f"The header ({sheet.where(sheet.header.row)}) names smaller places than a {scope} sheet has. "
                "Give each sheet its own name back.",
            )
    return {scope: found[scope] for scope in _SCOPES.values()}


def _count(text: str) -> int | Reason:
    # A national count passes a thousand, and a spreadsheet may then write 4.893 or 4,893.
    digits = parse_decimal(re.sub(r"[.,](?=[0-9]{3}\b)", "", text)) or ""
    return int(digits) if digits.isdigit() and 0 < int(digits) < 10**6 else Reason.INVALID_VALUE


def _statistic(text: str) -> float | Reason | None:
    if text.strip() in ("", "-"):  # one station gives no deviation
        return None
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return Reason.INVALID_VALUE
    # ANP's figures carry a double's last digits, which change whenever a spreadsheet saves them.
    return round(value, 9) if 0 <= value < 10**6 else Reason.INVALID_VALUE


def _judge(scope: Scope, sheet: Sheet, ledger: Ledger) -> pl.DataFrame:
    """The rows that are sound by themselves, typed."""
    rows, today = ledger.whole(sheet), ledger.job.today
    refuse_month_first(tally(rows["first_day"]) + tally(rows["last_day"]), today)
    prices = Judge(parse_price, pl.Int32)
    fuel, bad_fuel, bad_unit = Products()(rows)
    verdicts = [
        Judge(_count, pl.Int32)(rows["stations"]),
        *(prices(rows[name]) for name in _PRICES),
        Judge(ledger.day, pl.Date)(rows["first_day"]),
        # The Saturday may still lie ahead: ANP publishes on Friday evening.
        Judge(lambda text: read_day(text, today) or parse_day(text, today), pl.Date)(rows["last_day"]),
    ]
    rows = rows.with_columns(
        fuel,
        *(values for values, _ in verdicts),
        Judge(parse_uf, pl.String)(rows["uf"])[0],
        Judge(lambda text: _REGIONS.get(label_key(text)), pl.String)(rows["region"])[0],
        tidy(pl.col("municipality")),
        scope=pl.lit(scope.value),
    )
    if scope is Scope.STATE:
        rows = rows.with_columns(
            region=pl.col("uf").replace_strict({uf: REGIONS[code // 10] for uf, code in UF_CODES.items()})
        )
    elif scope is not Scope.REGION:
        rows = rows.with_columns(region=pl.lit(None, pl.String))
    return ledger.sift(
        sheet,
        rows,
        bad_fuel,
        bad_unit,
        *(reasons for _, reasons in verdicts),
        *(because(pl.col(name).is_null(), Reason.UNKNOWN_PLACE, name) for name in _PLACE_FIELDS[scope]),
        because(pl.col("min_milli") > pl.col("max_milli"), Reason.INVALID_VALUE, "min_milli"),
    )


def read(sheets: Sequence[Sheet], ledger: Ledger) -> Reading:
    by_scope = _by_scope(sheets)
    sound = {scope: _judge(scope, sheet, ledger) for scope, sheet in by_scope.items()}
    ledger.require_rows()
    middle = pl.col("first_day") + (pl.col("last_day") - pl.col("first_day")) / 2
    days = sum((tally(rows.select(middle).to_series()) for rows in sound.values()), Counter[date]())
    week = week_of_rows(days, "Import ANP's file for each week.")
    dataset = weekly_dataset(SUMMARY.name, week)
    inside = pl.all_horizontal(
        middle.is_between(dataset.first_day, dataset.last_day),
        (pl.col("last_day") - pl.col("first_day")).dt.total_days().is_between(0, 7),
    )
    begins_inside = (pl.col("first_day") - pl.lit(week)).dt.total_days().is_between(-1, 6)
    outside = [
        because(~inside & begins_inside, Reason.OUTSIDE_PERIOD, "last_day"),
        because(~inside, Reason.OUTSIDE_PERIOD, "first_day"),
    ]
    sound = {scope: rows.with_columns(week=week, price_milli="mean_milli") for scope, rows in sound.items()}
    implausible = implausible_prices(
        pl.concat(rows.select("fuel", "week", "price_milli", rows=1) for rows in sound.values()), "mean_milli"
    )
    places, statistics, accepted = Places(), Judge(_statistic, pl.Float64), []
    for scope, sheet in by_scope.items():
        rows = ledger.sift(sheet, sound[scope], *outside, implausible)
        rows = rows.with_columns(
            *(ledger.optional(statistics, rows[name]) for name in _STATISTICS),
            name=Judge(label_key, pl.String)(rows["municipality"].fill_null(""))[0],
        )
        rows = ledger.sift(sheet, repeats(rows, ["region", "uf", "name", "fuel"], ["stations", *_PRICES]))
        if "uf" in _PLACE_FIELDS[scope]:
            texts = rows.with_columns(pl.col("municipality").fill_null("")).select(PLACE).to_series()
            rows = rows.with_columns(places.count(texts))
        accepted.append(rows)
    ledger.require_rows()
    summaries = pl.concat(accepted, how="diagonal")
    ledger.write(Table.SUMMARIES, summaries)
    ledger.compare_fuels(summaries, "scope", "region", "uf", "name")
    places.write(ledger)
    fuels = set(summaries["fuel"])
    return Reading(dataset, len(summaries), tuple(fuel for fuel in Fuel if fuel in fuels))


WEEKLY_SUMMARY = Layout(
    kind=SUMMARY,
    title="weekly summary",
    headers={
        "DATA INICIAL": "first_day",
        "DATA FINAL": "last_day",
        "BRASIL": "country",
        "REGIAO": "region",
        "ESTADO": "uf",
        "ESTADOS": "uf",
        "MUNICÍPIO": "municipality",
        "PRODUTO": "fuel",
        "NÚMERO DE POSTOS PESQUISADOS": "stations",
        "UNIDADE DE MEDIDA": "unit",
        "PREÇO MÉDIO REVENDA": "mean_milli",
        "DESVIO PADRÃO REVENDA": "deviation",
        "PREÇO MÍNIMO REVENDA": "min_milli",
        "PREÇO MÁXIMO REVENDA": "max_milli",
        "COEF DE VARIAÇÃO REVENDA": "variation",
    },
    essential=("first_day", "last_day", "fuel", "unit", "stations", *_PRICES),
    read=read,
    sheet_names=tuple(_SCOPES),
)
