"""Days and prices that are sound by themselves, and that the rest of their file shows to be slips."""

from collections.abc import Mapping
from datetime import date
from itertools import pairwise

import polars as pl

from anp_contracts.batches import medians
from anp_contracts.vocabulary import DEARER, Fuel, Reason
from anp_parser.columns import because
from anp_parser.days import rows_by_week

ENOUGH_ROWS = 20
ENOUGH_PRICES = 5
FURTHEST_FROM_MEDIAN = 3
"""Real prices lie between 0.48 and 2.05 times their fuel's national mean."""


def main_period(days: Mapping[date, int]) -> tuple[date, date]:
    """A file's first and last day, given its rows by day, without the stray days at either end.

    Rows are stray if over a week parts them from the rest and they would fill no tenth of a week, or if over three
    months do and they are at most a quarter of the file.
    """
    in_order, total, fullest = sorted(days), sum(days.values()), max(rows_by_week(days).values())
    first, last, before = in_order[0], in_order[-1], 0
    for earlier, later in pairwise(in_order):
        before += days[earlier]
        gap = (later - earlier).days
        few = total / 4 if gap > 92 and total >= ENOUGH_ROWS else fullest / 10 if gap > 7 else 0
        if before <= few:
            first = later
        elif total - before <= few:
            last = min(last, earlier)
    return first, last


def implausible_prices(prices: pl.DataFrame, field: str) -> pl.Expr:
    """Given the `rows` of each `fuel`, `week` and `price_milli`, the reason against those far from their median.

    A week with few prices goes by its half-year. If that has few too, nothing can be told.
    """
    prices = prices.with_columns(half_year=pl.col("week").dt.truncate("6mo"))
    for period in ("week", "half_year"):
        known = medians(prices, "fuel", period).filter(pl.col("rows") >= ENOUGH_PRICES)
        known = known.select("fuel", period, pl.col("median_milli").alias(f"of_{period}"))
        prices = prices.join(known, ["fuel", period], "left")
    price, median = pl.col("price_milli"), pl.coalesce("of_week", "of_half_year")
    far = (price * FURTHEST_FROM_MEDIAN < median) | (price > median * FURTHEST_FROM_MEDIAN)
    slips = prices.filter(far).select("fuel", "week", "price_milli").unique()
    found = pl.struct(slips.columns).is_in(slips.to_struct().implode()) if len(slips) else pl.lit(False)
    return because(found, Reason.IMPLAUSIBLE_PRICE, field)


def out_of_order(prices: pl.DataFrame, *same: str) -> dict[Fuel, tuple[int, int]]:
    """How often each fuel costs more than its `DEARER` one, and how often rows with the `same` values have both."""
    prices, found = prices.select(*same, "fuel", "price_milli"), {}
    for cheaper, dearer in DEARER.items():
        pairs = prices.filter(fuel=cheaper.value).join(
            prices.filter(fuel=dearer.value), same, nulls_equal=True
        )
        found[cheaper] = int((pairs["price_milli"] > pairs["price_milli_right"]).sum()), len(pairs)
    return found
