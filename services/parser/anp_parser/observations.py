"""Price rows, weekly or historical, into observations: one price for a station, a fuel and a day."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial

import polars as pl

from anp_contracts.batches import FUEL, STATION_KEY, WEEK
from anp_contracts.labels import parse_product
from anp_contracts.messages.rows import Table
from anp_contracts.price import MAX_PRICE_MILLI, parse_decimal, parse_price
from anp_contracts.vocabulary import Fuel, Reason
from anp_parser.columns import Judge, because, repeats
from anp_parser.days import refuse_month_first, tally
from anp_parser.ledger import BATCH_ROWS, Ledger
from anp_parser.lines import CELL, CHUNK_ROWS
from anp_parser.outliers import implausible_prices, main_period
from anp_parser.places import PLACE, Places
from anp_parser.sheet import Sheet
from anp_parser.spool import Spool, ahead, regroup
from anp_parser.stations import DESCRIPTION, Cnpjs, describe

ESSENTIAL = ("cnpj", "fuel", "unit", "price", "day")

_KEY = ["station_key", "fuel", "collected_on"]
_FINGERPRINT = pl.struct(_KEY).hash()
_COMPARED_AT_ONCE = 40_000
_HALVED_FROM = 10_000  # the publisher copies two batches at once


class Products:
    """Judges the fields `fuel` and `unit` together."""

    def __init__(self) -> None:
        self._judge = Judge(lambda labels: parse_product(*labels.split(CELL)), FUEL)

    def __call__(self, rows: pl.DataFrame) -> tuple[pl.Series, pl.Expr, pl.Series]:
        """Each row's fuel, the reason against its label, and otherwise the reason against its unit."""
        fuels, reasons = self._judge(rows.select(pl.concat_str("fuel", "unit", separator=CELL)).to_series())
        unknown = Reason.UNKNOWN_FUEL_LABEL
        return fuels, because(pl.lit(reasons == unknown.value), unknown, "fuel"), reasons.alias("unit")


def _purchase_price(text: str) -> str | Reason | None:
    if not text.strip():
        return None
    decimal = parse_decimal(text)
    return decimal if decimal and 0 <= float(decimal) * 1000 <= MAX_PRICE_MILLI else Reason.INVALID_PRICE


class Observations:
    """Two passes. The first judges each row by itself; `write` judges rows against each other."""

    def __init__(self, sheet: Sheet, ledger: Ledger, stated_week: date | None = None) -> None:
        self._sheet, self._ledger = sheet, ledger
        self._spool = Spool(ledger.job.folder)
        self._cnpjs = Cnpjs(sheet)
        self._fingerprints: list[pl.Series] = []
        self._prices: list[pl.DataFrame] = []
        self.days: Counter[date] = Counter()
        """Rows by day: those that passed by themselves, and after `write` the accepted ones."""
        self.fuels: tuple[Fuel, ...] = ()
        self._judge_rows(stated_week)

    def _judge_rows(self, stated_week: date | None) -> None:
        sheet, ledger, today = self._sheet, self._ledger, self._ledger.job.today
        fuels = Products()
        prices, days = Judge(parse_price, pl.Int32), Judge(ledger.day, pl.Date)
        day_texts: Counter[str] = Counter()
        for rows in ledger.chunks(sheet, *ESSENTIAL, "purchase_price", "brand", "uf", "municipality"):
            cnpj, bad_cnpj = self._cnpjs(rows)
            fuel, bad_fuel, bad_unit = fuels(rows)
            price, bad_price = prices(rows["price"])
            day, bad_day = days(rows["day"])
            if len(day_texts) < 20_000:  # more than any real file has, and enough to tell
                day_texts.update(tally(rows["day"]))
            rows = rows.select(
                "row", "purchase_price", "brand", PLACE, cnpj, fuel,
                collected_on=day, price_milli=price, raw_price=pl.col("price").str.strip_chars(),
            )  # fmt: skip
            rows = ledger.sift(sheet, rows, bad_cnpj, bad_fuel, bad_unit, bad_price, bad_day)
            rows = rows.with_columns(STATION_KEY, WEEK).drop("cnpj")
            self._prices.append(rows.group_by("fuel", "week", "price_milli").len("rows"))
            self.days.update(tally(rows["collected_on"]))
            self._fingerprints.append(rows.select(_FINGERPRINT).to_series())
            self._spool.append(rows)
        refuse_month_first(day_texts, today, stated_week)
        ledger.require_rows()

    def write(self, week: date | None = None) -> None:
        """Write the prices, stations and places. Days outside `week` are turned away, or else stray ones."""
        ledger, places = self._ledger, Places()
        lpg = pl.col("fuel") == Fuel.LPG_P13.value
        # The greatest is a station's newest day, fuel before LPG, and then the first row.
        rank = (pl.col("collected_on").cast(pl.Int64) * 2 + ~lpg) * 2**32 - pl.col("row")
        newest: list[pl.DataFrame] = []
        fuels: set[str] = set()
        period = (week, week + timedelta(days=6)) if week else main_period(self.days)
        self.days.clear()
        # The two threads share the ledger safely: only the one ahead rejects rows and counts nulls.
        for rows in ahead(self._completed(self._accepted(period), places)):
            for batch in rows.iter_slices((len(rows) + 1) // 2) if len(rows) >= _HALVED_FROM else [rows]:
                ledger.write(Table.PRICES, batch)
            ledger.compare_fuels(rows, "station_key", "collected_on")
            self.days.update(tally(rows["collected_on"]))
            fuels.update(rows["fuel"].unique())
            rows = rows.select("station_key", "row", "place", seen_on="collected_on", lpg=lpg, rank=rank)
            newest = [
                pl.concat([*newest, rows]).filter(pl.col("rank") == pl.col("rank").max().over("station_key"))
            ]
        ledger.require_rows()
        self.fuels = tuple(fuel for fuel in Fuel if fuel in fuels)
        for rows in regroup(self._sheet.again(newest[0], "cnpj", *DESCRIPTION), CHUNK_ROWS):
            ledger.write(Table.STATIONS, describe(rows.with_columns(self._cnpjs(rows)[0]), ledger))
        places.write(ledger)

    def _accepted(self, period: tuple[date, date]) -> Iterator[pl.DataFrame]:
        outside = because(~pl.col("collected_on").is_between(*period), Reason.OUTSIDE_PERIOD, "day")
        repeated, implausible = self._repeated(), implausible_prices(pl.concat(self._prices), "price")
        self._prices.clear()
        sift = partial(self._ledger.sift, self._sheet)
        for rows in self._spool:
            near = repeated.filter(pl.col("row").is_between(rows["row"].first(), rows["row"].last()))
            rows = sift(rows, outside)
            if len(near):
                rows = sift(rows.join(near, on="row", how="left", maintain_order="left"))
            yield sift(rows, implausible)

    def _completed(self, accepted: Iterator[pl.DataFrame], places: Places) -> Iterator[pl.DataFrame]:
        """The rows with their optional values judged, in large frames that are each in order of station."""
        ledger, purchases = self._ledger, Judge(_purchase_price, pl.String)
        for rows in regroup(accepted, BATCH_ROWS):
            optional = places.count(rows["place"]), ledger.optional(purchases, rows["purchase_price"])
            rows = ledger.texts(rows, "brand").with_columns(optional).sort("station_key", maintain_order=True)
            yield rows

    def _repeated(self) -> pl.DataFrame:
        """What `repeats` finds. Only rows that share a fingerprint are compared, so the rest cost 8 bytes each."""
        fingerprints = pl.concat(self._fingerprints, rechunk=True)
        self._fingerprints.clear()
        fingerprints.sort(in_place=True)
        shared = fingerprints[1:].filter(fingerprints[1:] == fingerprints[:-1]).unique()
        del fingerprints
        found = [pl.DataFrame(schema={"row": pl.UInt32})]
        for some in shared.to_frame().iter_slices(_COMPARED_AT_ONCE):
            suspect = _FINGERPRINT.is_in(some.to_series().implode())
            suspects = pl.concat(
                rows.select("row", *_KEY, price="price_milli").filter(suspect) for rows in self._spool
            )
            found.append(repeats(suspects, _KEY, ["price"]).drop(*_KEY, "price").drop_nulls("reason"))
        return pl.concat(found, how="diagonal")
