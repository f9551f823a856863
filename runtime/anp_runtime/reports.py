"""What `anp status`, `anp imports show` and the console all report. The values are ready for JSON."""

from typing import Any
from uuid import UUID

from anp_contracts.vocabulary import SERVICES, Kind
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "reports.sql")

Report = dict[str, Any]

STATION_LISTS = (Kind.FUEL_REGISTRY, Kind.LPG_REGISTRY, Kind.RESELLERS_API)


async def _rows(db: Connection, query: str, *arguments: object) -> list[Report]:
    return [dict(row) for row in await db.fetch(query, *arguments)]


async def overview(db: Connection) -> Report:
    """Health, freshness, and what needs a person."""
    services = {row.pop("service"): row for row in await _rows(db, sql.services, SERVICES)}
    return {
        "services": services,
        "freshness": await _rows(db, sql.freshness),
        "discoveries": await _rows(db, sql.discoveries),
        "running": await db.fetchval(sql.running),
        "held": await _rows(db, sql.held),
        "stuck": await _rows(db, sql.stuck),
        "failed": await _rows(db, sql.failed),
        "dead_letters": sum(service["dead_letters"] for service in services.values()),
        "unmatched_municipalities": await _rows(db, sql.unmatched),
        "locations": {row["quality"]: row["stations"] for row in await db.fetch(sql.locations)},
    }


async def import_report(db: Connection, import_id: UUID) -> Report | None:
    """A row of ops.imports, with its timeline, its decisions, and what it was checked against."""
    found = await _rows(db, sql.one_import, import_id)
    if not found:
        return None
    [report] = found
    revision_id, checked = report["revision_id"], await _rows(db, sql.summary_check, report["revision_id"])
    disagreements = [row for row in checked if not row["agrees"]]
    report["timeline"] = await _rows(db, sql.timeline, import_id)
    report["decisions"] = await _rows(db, sql.decisions, import_id)
    report["dead_letters"] = await _rows(db, sql.dead_letters_of, import_id)
    report["summary_check"] = (
        {"rows": len(checked), "agree": len(checked) - len(disagreements), "disagreements": disagreements}
        if checked
        else None
    )
    report["vanished"] = (
        await _rows(db, sql.vanished, report["compared_with"], revision_id)
        if report["doubts"] and report["compared_with"]
        else []
    )
    report["changes"] = None
    if report["kind"] in STATION_LISTS and report["outcome"] in ("published", "held"):
        [report["changes"]] = await _rows(db, sql.edition_changes, report["compared_with"], revision_id)
    return report
