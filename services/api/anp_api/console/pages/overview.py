"""The overview, and the record of what people did."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any

from anp_api.console.page import PAGE_ROWS, Facts, Page, Paging, Visit
from anp_api.console.templating import today
from anp_contracts.errors import Refused
from anp_contracts.messages.concerns import Dismiss
from anp_contracts.vocabulary import survey_week
from anp_readmodel import status
from anp_readmodel.concerns import KINDS
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "overview.sql")


def _calendar(known: dict[date, Any]) -> dict[int, list[tuple[date, Any]]]:
    """The survey weeks of every year from the first with data, newest year first."""
    years = defaultdict(list)
    if known:
        week = survey_week(date(min(known).year, 1, 7))
        while week <= max(*known, today()):
            years[week.year].append((week, known.get(week)))
            week += timedelta(weeks=1)
    return dict(reversed(years.items()))


async def overview(db: Connection, _visit: Visit) -> Facts:
    weeks = {row["week"]: row for row in await db.fetch(sql.weeks)}
    by_state = await db.fetch(sql.rows_by_state)
    most: defaultdict[str, int] = defaultdict(int)
    for week in by_state:
        for uf, rows in week["states"].items():
            most[uf] = max(most[uf], rows)
    found = await status.overview(db)
    dismissible = [each for each in found["concerns"] if KINDS[each.kind].dismissible]
    return found | {
        "KINDS": KINDS,
        "dismissible": sorted(dismissible, key=lambda each: each.kind == "failed")[:PAGE_ROWS],
        "calendar": _calendar(weeks),
        "by_state": by_state,
        "most_by_state": most,
        "doubtful_locations": await db.fetchval(sql.doubtful_locations),
    }


def dismiss(visit: Visit) -> list[Dismiss]:
    if not (keys := visit.form.getlist("key")):
        raise Refused("Tick what is to be dismissed.")
    return [Dismiss(keys=tuple(keys), **visit.fields())]


async def activity(db: Connection, visit: Visit) -> Facts:
    paging = Paging.model_validate(visit.query)
    return paging.of(await db.fetch(sql.activity, *paging.window))


PAGES = (
    Page("/", "overview.html", overview, {"dismiss": dismiss}),
    Page("/activity", "activity.html", activity),
)
