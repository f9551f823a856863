"""Imports: the history, those that wait for review, one import, and its rejected rows."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import median
from typing import Any, get_args

from anp_api.console.charts import Axis, with_gaps
from anp_api.console.page import Action, Facts, Page, Paging, Visit, found
from anp_api.console.pages.revisions import TAKING_BACK, effects_of
from anp_contracts.messages.revisions import ApproveImport, RejectImport
from anp_contracts.sources import Kind
from anp_contracts.vocabulary import Fuel, surveyed_weeks
from anp_readmodel import reports
from anp_readmodel.comparisons import LARGEST_COMPARISON
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "imports.sql")

FIRST_ROWS = 4


async def history(db: Connection, visit: Visit) -> Facts:
    paging = Paging.model_validate(visit.query)
    rows = await db.fetch(sql.imports, *map(visit.query.get, ("outcome", "kind", "q")), *paging.window)
    return paging.of(rows) | {"statuses": get_args(reports.ImportStatus), "kinds": list(Kind)}


async def review(db: Connection, visit: Visit) -> Facts:
    paging = Paging.model_validate(visit.query)
    return paging.of(await db.fetch(sql.held, *paging.window))


def _timeline(report: reports.Report) -> list[Facts]:
    """The steps, each with its place on a bar from the hand-over to the end of the last."""
    steps = report["timeline"]
    start = min([report["started_at"], *(step["started_at"] for step in steps)])
    end = max((step["started_at"] + timedelta(seconds=step["seconds"]) for step in steps), default=start)
    whole = max((end - start).total_seconds(), 0.001)
    offsets = [(step["started_at"] - start).total_seconds() for step in steps]
    return [
        step | {"after": after, "x": 99 * after / whole, "width": max(99 * step["seconds"] / whole, 0.7)}
        for step, after in zip(steps, offsets, strict=True)
    ]


async def _by_fuel(db: Connection, revision_no: int) -> dict[str, Facts]:
    """Each fuel's rows in the median survey week, which is how the gates compare files, and its unrounded mean."""
    by_week, by_fuel = Counter[date](), defaultdict[str, dict[date, Any]](dict)
    for row in await db.fetch(sql.by_fuel_and_week, revision_no):
        by_week[row["week"]] += row["rows"]
        by_fuel[row["fuel"]][row["week"]] = row
    return {
        fuel: {
            "rows": median(weeks[each]["rows"] if each in weeks else 0 for each in surveyed_weeks(by_week)),
            "mean": sum(row["total_milli"] for row in weeks.values())
            / sum(row["rows"] for row in weeks.values()),
        }
        for fuel, weeks in by_fuel.items()
    }


async def _against_earlier(db: Connection, report: reports.Report) -> Facts:
    """What the gates weighed: the file's rows beside those of the files before it, and the least that passes."""
    bars = await db.fetch(sql.volumes, report["revision_id"], report["compared_with"])
    other = next((bar for bar in bars if bar["revision_id"] == report["compared_with"]), None)
    gates = next((each["gates"] for each in reversed(report["decisions"]) if each["gates"]), None)
    fuels = []
    if other and max(other["accepted"], report["rows"]["accepted"]) <= LARGEST_COMPARISON:
        before, after = [await _by_fuel(db, each["revision_no"]) for each in (other, report)]
        absent = {"rows": 0, "mean": None}
        fuels = [
            (fuel, before.get(fuel, absent), after.get(fuel, absent))
            for fuel in Fuel
            if fuel in before | after
        ]
    return {
        "bars": bars,
        "slots": with_gaps(bars),
        "per_week": any(bar["volume"] != bar["accepted"] for bar in bars),
        "axis": Axis.around(0, max((bar["volume"] for bar in bars), default=0)),
        "least": other["volume"] * (100 - gates["most_shrinkage_percent"]) / 100 if other and gates else None,
        "other": other,
        "fuels": fuels,
    }


async def one(db: Connection, visit: Visit) -> Facts:
    report = found(await reports.import_report(db, visit.path["import_id"]), "import")
    revision_id = report["revision_id"]
    state = await db.fetchval(sql.revision_state, revision_id)
    return {
        "it": report,
        "revision_state": state,
        "effects": await effects_of(db, revision_id, state),
        "steps": _timeline(report),
        "first_rows": await reports.rejected_rows(db, report["import_id"], None, FIRST_ROWS),
        **await _against_earlier(db, report),
    }


async def rejected_rows(db: Connection, visit: Visit) -> Facts:
    paging = Paging.model_validate(visit.query)
    it = found(await db.fetchrow(sql.reasons, visit.path["import_id"]), "import")
    rows = await reports.rejected_rows(db, it["import_id"], visit.query.get("reason"), *paging.window)
    return paging.of(rows) | {"it": it}


DECISIONS: dict[str, Action] = {
    "approve": lambda visit: [ApproveImport(**visit.path, **visit.fields())],
    "reject": lambda visit: [RejectImport(**visit.path, **visit.fields())],
    **TAKING_BACK,
}

PAGES = (
    Page("/imports", "imports.html", history),
    Page("/review", "review.html", review),
    Page("/imports/{import_id:uuid}", "import.html", one, DECISIONS),
    Page("/imports/{import_id:uuid}/rows", "rejected_rows.html", rejected_rows),
)
