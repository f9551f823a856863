"""Stations: search, and one station's prices, evidence and corrections."""

from collections import defaultdict
from datetime import date

from anp_api.console.charts import Lines
from anp_api.console.page import PAGE_ROWS, Facts, Page, Visit, found
from anp_api.console.pages import locations
from anp_contracts.messages.directory import EditStation, StationField
from anp_contracts.vocabulary import Fuel
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "stations.sql")


async def search(db: Connection, visit: Visit) -> Facts:
    rows = await db.fetch(sql.interim_search, visit.query.get("q", ""), PAGE_ROWS + 1)
    return {"rows": rows[:PAGE_ROWS], "more": len(rows) > PAGE_ROWS}


async def _charts(db: Connection, station_key: int) -> dict[str, Lines]:
    """One for each unit, since a cylinder of LPG costs twenty litres of gasoline."""
    prices: defaultdict[str, list[tuple[date, int]]] = defaultdict(list)
    for row in await db.fetch(sql.interim_prices, station_key):
        prices[row["fuel"]].append((row["collected_on"], row["price_milli"]))
    sold = [fuel for fuel in Fuel if fuel in prices]
    return {
        unit: Lines.of({fuel: sorted(prices[fuel]) for fuel in sold if fuel.unit == unit})
        for unit in dict.fromkeys(fuel.unit for fuel in sold)
    }


async def one(db: Connection, visit: Visit) -> Facts:
    it = found(await db.fetchrow(sql.station, visit.path["station_id"]), "published station")
    return {
        "it": it,
        "charts": await _charts(db, it["station_key"]),
        "evidence": await db.fetch(sql.evidence, it["station_id"]),
        "edits": await db.fetch(sql.edits, it["station_id"]),
        "editable": [field.value for field in StationField],
        **await locations.of_station(db, it["station_key"]),
    }


def _edit(visit: Visit) -> list[EditStation]:
    """Only what the person changed becomes a correction. The other fields go on following the sources."""
    form = visit.form
    facts = {
        field: form[field]
        for field in StationField
        if field in form and form[field].split() != form.get(f"shown_{field}", "").split()
    }
    return [EditStation(**visit.path, **visit.fields() | {"release": form.getlist("release")}, facts=facts)]


PAGES = (
    Page("/stations", "stations.html", search),
    Page("/stations/{station_id:uuid}", "station.html", one, {"edit": _edit, **locations.ACTIONS}),
)
