"""Municipal boundaries in the shape of IBGE's API. Each is a rectangle, and not the real outline."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping

from anp_cli.generator.retailers import Station

Box = tuple[float, float, float, float]
"""South, west, north and east."""


def boxes_around(stations: Iterable[Station], margin: float = 0.05) -> dict[int, Box]:
    points = defaultdict(list)
    for station in stations:
        if station.latitude is not None and station.longitude is not None:
            points[station.ibge_code].append((station.latitude, station.longitude))
    boxes = {}
    for code, found in points.items():
        north, east = zip(*found, strict=True)
        boxes[code] = (min(north) - margin, min(east) - margin, max(north) + margin, max(east) + margin)
    return boxes


def boundaries_geojson(boxes: Mapping[int, Box]) -> bytes:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [[[w, s], [e, s], [e, n], [w, n], [w, s]]]},
            "properties": {"codarea": str(code)},
        }
        for code, (s, w, n, e) in sorted(boxes.items())
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
