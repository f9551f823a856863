"""Reading coordinates, the checks that need no other data, and short distances."""

import math
import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

NEAR_M = 150
"""Points this close are the same place. `directory.at_station` has the same figure."""
SIRGAS_2000 = 4674
WGS_84 = 4326
KNOWN_SRIDS = (SIRGAS_2000, WGS_84, 4618)  # the last is SAD69, which SIRGAS 2000 replaced

# The mainland as latitude and longitude, drawn some tens of kilometres outside the border.
# fmt: off
_MAINLAND = (
    (-34.1, -53.4), (-33.7, -54.0), (-32.6, -54.1), (-31.5, -56.1), (-30.4, -58.1), (-27.7, -56.0), (-26.9, -54.3),
    (-26.0, -54.2), (-25.8, -55.0), (-24.4, -54.8), (-24.3, -55.8), (-22.7, -56.2), (-22.5, -58.4), (-20.0, -58.6),
    (-18.3, -58.2), (-17.4, -58.8), (-16.7, -58.8), (-16.6, -60.6), (-14.0, -61.0), (-13.7, -62.3), (-12.3, -65.4),
    (-10.3, -65.9), (-11.6, -68.6), (-11.4, -71.0), (-10.4, -71.1), (-10.4, -72.5), (-9.6, -73.6), (-7.4, -74.5),
    (-4.7, -73.3), (-3.7, -70.4), (-1.2, -69.9), (-0.3, -70.5), (2.2, -70.2), (2.6, -67.3), (1.4, -66.0),
    (2.2, -64.6), (4.6, -65.3), (5.7, -60.2), (4.6, -59.1), (2.2, -59.2), (3.0, -56.2), (2.8, -53.2), (4.9, -51.6),
    (1.8, -49.4), (0.0, -47.3), (-1.3, -44.0), (-2.4, -39.5), (-4.7, -35.0), (-7.5, -34.3), (-9.7, -34.9),
    (-13.5, -38.2), (-18.2, -38.4), (-22.3, -40.5), (-23.4, -41.7), (-24.4, -45.0), (-26.0, -48.0), (-28.6, -48.0),
    (-31.6, -50.4), (-33.5, -52.3), (-34.1, -53.4),
)
# fmt: on
_EDGES_BY_DEGREE = {
    degree: [
        (a, b) for a, b in pairwise(_MAINLAND) if min(a[0], b[0]) < degree + 1 and max(a[0], b[0]) >= degree
    ]
    for degree in range(-35, 6)
}
_SEXAGESIMAL = re.compile(r"([-+]?)(\d{1,3}):(\d\d):(\d\d(?:\.\d+)?)")


class Point(NamedTuple):
    latitude: float
    longitude: float


def metres(one: Point, other: Point) -> float:
    """On the plane that touches the ellipsoid between them: within a millimetre at 150 m."""
    middle = math.radians((one.latitude + other.latitude) / 2)
    flattening = 1 - 0.00669438 * math.sin(middle) ** 2
    degree = math.radians(6_378_137) / math.sqrt(flattening)
    return degree * math.hypot(
        (one.latitude - other.latitude) * (1 - 0.00669438) / flattening,
        (one.longitude - other.longitude) * math.cos(middle),
    )


def in_brazil(latitude: float, longitude: float) -> bool:
    if -4 < latitude < -3.7 and -32.6 < longitude < -32.3:  # Fernando de Noronha
        return True
    crossings = sum(
        longitude < x1 + (latitude - y1) * (x2 - x1) / (y2 - y1)
        for (y1, x1), (y2, x2) in _EDGES_BY_DEGREE.get(math.floor(latitude), ())
        if (y1 > latitude) != (y2 > latitude)
    )
    return crossings % 2 == 1


def fault_of(point: Point) -> str | None:
    latitude, longitude = point
    if latitude == longitude == 0:
        return "zero-zero"
    if in_brazil(latitude, longitude):
        return None
    return "swapped-axes" if in_brazil(longitude, latitude) else "outside-brazil"


def _degrees(text: str) -> float:
    """ANP writes a decimal point or comma, or its own `-08:09:27,378`."""
    text = unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-")
    if parts := _SEXAGESIMAL.fullmatch(text):
        return float(f"{parts[1]}1") * (int(parts[2]) + int(parts[3]) / 60 + float(parts[4]) / 3600)
    try:
        return float(text)
    except ValueError:
        return math.nan


def read_point(latitude: str | None, longitude: str | None) -> tuple[Point | None, str | None]:
    """The point, if the texts name one on Earth, and what is wrong with it."""
    if not latitude or not longitude:
        return None, "half-pair"
    point = Point(_degrees(latitude), _degrees(longitude))
    if not all(map(math.isfinite, point)):
        return None, "not-a-number"
    on_earth = abs(point.latitude) <= 90 and abs(point.longitude) <= 180
    return point if on_earth else None, fault_of(point)
