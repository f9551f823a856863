"""Locations: the queue of those in doubt, one station's candidates, and their review."""

from typing import Any

from anp_api.console.charts import Plan
from anp_api.console.page import Action, Facts, Page, Paging, Visit
from anp_contracts.errors import Refused
from anp_contracts.messages.locations import ObservedPoint, ReviewLocation, RevokeLocation
from anp_contracts.price import parse_decimal
from anp_readmodel import status
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "locations.sql")

CLOSE_UP_METRES = 1500
"""A candidate in another town would shrink the near ones to a dot, so it gets a second plan."""
CONCERNS = {
    "address-changed": "Its address changed after the review.",
    "revoked": "Its review was revoked.",
    "lead": "A candidate lies in a neighbouring municipality.",
    "conflict": "Its candidates disagree.",
    "ambiguous": "Its address matches places that are far apart.",
    "rejected": "Its reported point was rejected.",
}


async def queue(db: Connection, visit: Visit) -> Facts:
    paging = Paging.model_validate(visit.query)
    return paging.of(await db.fetch(sql.queue, visit.query.get("concern"), *paging.window)) | {
        "coverage": await db.fetch(status.sql.locations),
        "backlog": await db.fetchrow(sql.backlog),
        "concerns": CONCERNS,
    }


async def of_station(db: Connection, station_key: int) -> Facts:
    candidates = await db.fetch(sql.candidates, station_key)
    location = await db.fetchrow(sql.location, station_key)
    reaches = [each["metres"] for each in candidates if each["metres"] is not None]
    close = max((metres for metres in reaches if metres <= CLOSE_UP_METRES), default=0)
    concern = await db.fetchval(sql.concern, station_key)
    return {
        "location": location,
        "candidates": candidates,
        "plans": [Plan.reaching(metres) for metres in sorted({close, max(reaches)})] if reaches else [],
        "concern": CONCERNS.get(concern, concern),
        "reviews": await db.fetch(sql.reviews, station_key),
    }


def _review(visit: Visit) -> list[ReviewLocation]:
    form = visit.form
    evidence: list[Any] = form.getlist("evidence")
    typed = {name: text for name in ObservedPoint.model_fields if (text := form.get(name, "").strip())}
    if typed.keys() - {"srid"}:
        for axis in typed.keys() & {"latitude", "longitude"}:
            typed[axis] = parse_decimal(typed[axis]) or typed[axis]
        if "sha256" in typed:
            typed["sha256"] = typed["sha256"].lower()
        evidence.insert(0, ObservedPoint.model_validate(typed))
    if not evidence:
        raise Refused("A review needs evidence. Describe an observation, or tick another candidate.")
    candidate = {"candidate_id": form.get("candidate_id") or None}
    return [
        ReviewLocation(**visit.path, **visit.fields("seen_address") | candidate, evidence=tuple(evidence))
    ]


ACTIONS: dict[str, Action] = {
    "review": _review,
    "revoke": lambda visit: [RevokeLocation(**visit.path, **visit.fields())],
}

PAGES = (Page("/locations", "locations.html", queue),)
