"""What `anp status`, the console's overview and the notifications all report. The values are ready for JSON."""

from datetime import date, timedelta
from itertools import groupby

from anp_contracts.messages.base import now
from anp_contracts.sources.weekly import UNSURVEYED
from anp_contracts.vocabulary import SERVICES
from anp_readmodel import concerns
from anp_readmodel.concerns import Concern
from anp_readmodel.reports import Report, rows_of
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "status.sql")

WEEK = timedelta(weeks=1)


def missing_weeks(priced: list[date], excused: list[tuple[date, date]]) -> list[Report]:
    """Each run of survey weeks, between the first and the last that have prices, that has none and no excuse."""
    known = set(priced)
    weeks = [priced[0] + n * WEEK for n in range((priced[-1] - priced[0]) // WEEK)] if priced else []

    def is_missing(week: date) -> bool:
        return week not in known and not any(first <= week <= last for first, last in excused)

    gaps = [list(run) for missing, run in groupby(weeks, is_missing) if missing]
    return [{"first_week": gap[0], "last_week": gap[-1], "weeks": len(gap)} for gap in gaps]


async def _health(db: Connection) -> Report:
    [machine] = await db.fetch(sql.machine)
    return {
        "services": {row.pop("service"): row for row in await rows_of(db, sql.services, SERVICES)},
        "disk": {"free_bytes": machine["free_bytes"], "low": machine["low"]},
        "broker": machine["broker"],
    }


async def troubles(db: Connection) -> Report:
    """Health, and what needs a person. `concerns` has all of it as sentences, and `dismissed` the rest."""
    priced = [row["week"] for row in await db.fetch(sql.priced_weeks)]
    excused = [UNSURVEYED, *((first, last) for first, last in await db.fetch(sql.awaited_periods))]
    dismissed = {row[0] for row in await db.fetch(sql.dismissed)}
    found: Report = await _health(db) | {
        "newest_week": priced[-1] if priced else None,
        "age_days": max(0, (now().date() - priced[-1]).days - 6) if priced else None,
        "missing_weeks": missing_weeks(priced, excused),
        "held": await rows_of(db, sql.held),
        "failed": await rows_of(db, sql.failed),
    }
    listed: list[Concern] = [
        *concerns.of_data(found),
        *map(concerns.of_source, await db.fetch(sql.unread_sources)),
        *map(concerns.of_address, await db.fetch(sql.unreached)),
        *map(concerns.of_pause, await db.fetch(sql.pauses)),
        *map(concerns.of_letter, await db.fetch(sql.letters)),
    ]
    dismissed |= {each.key for each in listed if concerns.is_in_a_dismissed_gap(each, dismissed)}
    found["failed"] = [row for row in found["failed"] if concerns.of_failure(row).key not in dismissed]
    return found | {
        "concerns": [*concerns.of_health(found), *(each for each in listed if each.key not in dismissed)],
        "dismissed": [each for each in listed if each.key in dismissed],
    }


async def overview(db: Connection) -> Report:
    """The troubles, and what is published."""
    found = await troubles(db)
    return found | {
        "freshness": await rows_of(db, sql.freshness),
        "discoveries": await rows_of(db, sql.discoveries),
        "running": await db.fetchval(sql.running),
        "stuck": await rows_of(db, sql.stuck),
        "summary_disagreements": await rows_of(db, sql.summary_disagreements),
        "dead_letters": sum(service["dead_letters"] for service in found["services"].values()),
        "unmatched_municipalities": await rows_of(db, sql.unmatched),
        "locations": {row["quality"]: row["stations"] for row in await db.fetch(sql.locations)},
    }
