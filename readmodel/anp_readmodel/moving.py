"""Warns of a correction that would move a station away from its location."""

import re

from anp_contracts.messages.directory import EditStation, StationField
from anp_contracts.messages.locations import ADDRESS_FIELDS
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "moving.sql")

# On a highway the kilometre stands for the number, and ANP often has it in the complement.
_KILOMETRE = re.compile(r"(?<![A-Z])KM", re.IGNORECASE)


async def location_warnings(db: Connection, edit: EditStation) -> list[str]:
    """Empty if the station has no location, or if the correction leaves its place alone.

    Only the geocoder can tell another spelling from another place, so any change to a field of the place counts.
    """
    if not (station := await db.fetchrow(sql.located_station, edit.station_id)):
        return []
    shown = {field: str(station[field] or "") for field in StationField}
    changed = {
        field for field, text in edit.facts.items() if text.upper().split() != shown[field].upper().split()
    }
    changed.update(field for field in edit.release if field in station["corrections"])
    complements = f"{shown[StationField.COMPLEMENT]} {edit.facts.get(StationField.COMPLEMENT, '')}"
    of_the_place = {*ADDRESS_FIELDS, *([StationField.COMPLEMENT] if _KILOMETRE.search(complements) else [])}
    if not (fields := [field.label for field in StationField if field in changed & of_the_place]):
        return []
    return [
        f"Changing the {' and the '.join(fields)} takes away the station's location, unless the new address "
        f"still means the same place. That location ({station['quality']}) was given for {station['address']}.",
        "Until a source or a review gives a point for the new address, the station is on no map and in no "
        "search by distance.",
    ]
