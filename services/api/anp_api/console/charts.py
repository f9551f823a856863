"""The geometry of the charts. Positions are percentages, so a chart fills any width and its text keeps its size."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any


@dataclass(frozen=True)
class Axis:
    ticks: tuple[float, ...]

    @classmethod
    def around(cls, low: float, high: float, finest: float = 1) -> "Axis":
        """Round ticks that take in both ends."""
        step = round_length(max((high - low) / 4, finest))
        first = math.floor(low / step)
        return cls(tuple(n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)))

    def y(self, value: float) -> float:
        return round(100 * (self.ticks[-1] - value) / (self.ticks[-1] - self.ticks[0]), 2)


def round_length(least: float) -> float:
    """The first of 1, 2, 5, 10, 20… that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def with_gaps(periods: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any] | int]:
    """Periods in order of `day`, and between them the number of weeks that none of them covers.

    An edition of a list has no `last_day`, and so leaves no gap.
    """
    slots: list[Mapping[str, Any] | int] = []
    covered = None
    for period in periods:
        if covered and (weeks := (period["day"] - covered).days // 7) > 0:
            slots.append(weeks)
        slots.append(period)
        covered = period["last_day"] and max(period["last_day"], covered or date.min)
    return slots


@dataclass(frozen=True)
class Lines:
    """Prices by day, for fuels of one unit."""

    axis: Axis
    first: date
    last: date
    series: Mapping[str, Sequence[tuple[date, int]]]

    @classmethod
    def of(cls, series: Mapping[str, Sequence[tuple[date, int]]]) -> "Lines":
        days, prices = zip(*(point for points in series.values() for point in points), strict=True)
        return cls(Axis.around(min(prices), max(prices), finest=10), min(days), max(days), series)

    def x(self, day: date) -> float:
        span = (self.last - self.first).days
        return round(2 + 96 * (day - self.first).days / span, 2) if span else 50

    @property
    def days(self) -> list[date]:
        """Those that the horizontal axis names."""
        return sorted({self.first, self.first + timedelta((self.last - self.first).days // 2), self.last})

    def path(self, fuel: str) -> str:
        """The line breaks where a station went unsurveyed for over five weeks."""
        steps, before = [], date.min
        for day, milli in self.series[fuel]:
            steps.append(f"{'L' if (day - before).days <= 35 else 'M'}{self.x(day)} {self.axis.y(milli)}l0 0")
            before = day
        return "".join(steps)


@dataclass(frozen=True)
class Plan:
    """Points around a centre, to one scale in both directions, on a square of 100 units with north up."""

    metres_per_unit: float

    @classmethod
    def reaching(cls, metres: float) -> "Plan":
        return cls(max(metres, 170) / 40)

    def length(self, metres: float) -> float:
        return round(metres / self.metres_per_unit, 2)

    def at(self, metres: float, azimuth: float) -> tuple[float, float]:
        reach = self.length(metres)
        return round(50 + reach * math.sin(azimuth), 2), round(50 - reach * math.cos(azimuth), 2)

    @property
    def bar_metres(self) -> float:
        return round_length(12 * self.metres_per_unit)
