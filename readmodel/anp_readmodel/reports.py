"""What `anp imports show` and the console both report. The values are ready for JSON."""

from typing import Any, Literal
from uuid import UUID

from anp_contracts.messages.rows import Table
from anp_contracts.sources import KINDS
from anp_readmodel.comparisons import comparison
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "reports.sql")

Report = dict[str, Any]


async def rows_of(db: Connection, query: str, *arguments: object) -> list[Report]:
    return [dict(row) for row in await db.fetch(query, *arguments)]


async def import_report(db: Connection, import_id: UUID) -> Report | None:
    """A row of ops.imports, with its timeline, its decisions, and what it was checked against."""
    found = await rows_of(db, sql.one_import, import_id)
    if not found:
        return None
    [report] = found
    revision_id, checked = report["revision_id"], await rows_of(db, sql.summary_check, report["revision_no"])
    disagreements = [row for row in checked if not row["agrees"]]
    report["timeline"] = await rows_of(db, sql.timeline, import_id)
    report["decisions"] = await rows_of(db, sql.decisions, import_id)
    report["dead_letters"] = await rows_of(db, sql.dead_letters_of, import_id)
    report["summary_check"] = (
        {"rows": len(checked), "agree": len(checked) - len(disagreements), "disagreements": disagreements}
        if checked
        else None
    )
    report["vanished"] = (
        await rows_of(db, sql.vanished, report["compared_with"], revision_id)
        if report["doubts"] and report["compared_with"]
        else []
    )
    report["changes"] = report["comparison"] = None
    if report["outcome"] in ("published", "held"):
        report["comparison"] = await comparison(db, revision_id)
        tables = KINDS[report["kind"]].tables
        if Table.STATIONS in tables and Table.PRICES not in tables:
            [report["changes"]] = await rows_of(db, sql.edition_changes, report["compared_with"], revision_id)
    return report


async def effects_of_taking_back(
    db: Connection, revision_id: UUID, withdrawing: bool, tense: Literal["will be", "is"] = "will be"
) -> list[str]:
    """What readers get once a revision is rolled back or withdrawn. Call it before that happens."""
    [it] = await db.fetch(sql.taking_back, revision_id, withdrawing)
    effects = []
    if it["target_id"]:
        again = f"Revision {str(it['target_id'])[:8]}, from {it['target_name']}, {tense} current again."
        same = " It is an earlier reading of the same file, so roll that back too if the file is wrong."
        effects.append(again + (same if it["same_file"] else ""))
    elif it["state"] == "current":
        rest = ", so its days show only what other files have" if it["first_day"] else ""
        effects.append(f"Nothing {tense} left of {it['dataset']}{rest}.")
    if it["current_reading"]:
        effects.append(
            f"Revision {str(it['current_reading'])[:8]} is another reading of the same file, and stays current."
        )
    if it["let_in"]:
        effects.append(f"Its approval had let in these, which stay published: {', '.join(it['let_in'])}.")
    return effects
