"""What `anp imports show` and the console both report. The values are ready for JSON."""

import json
from typing import Any, Literal
from uuid import UUID

from anp_contracts.messages.rows import Table
from anp_contracts.sources import KINDS
from anp_contracts.vocabulary import EXPLANATIONS
from anp_readmodel.comparisons import comparison, predecessor
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "reports.sql")

Report = dict[str, Any]
Outcome = Literal["running", "stuck", "published", "unchanged", "held", "rejected", "failed"]
ImportStatus = Literal[Outcome, "outdated", "superseded", "rolled-back", "withdrawn"]

IMPORT_AGAIN = "To go back to this file, hand it over again with `anp import`, and approve that import."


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
    report["turned_down"] = await turned_down(db, revision_id, import_id)
    report["changes"] = report["comparison"] = None
    if report["outcome"] in ("published", "held") or report["approvable"]:
        against = await predecessor(db, revision_id, returning=report["outcome"] != "published")
        report["comparison"] = await comparison(db, against, revision_id)
        tables = KINDS[report["kind"]].tables
        if Table.STATIONS in tables and Table.PRICES not in tables:
            [report["changes"]] = await rows_of(db, sql.edition_changes, against, revision_id)
    return report


async def turned_down(db: Connection, revision_id: UUID | None, import_id: UUID) -> Report | None:
    """If people keep a revision out: their `decisions`, its `first_doubts`, and the way back.

    `restore_by` is the import to approve, which is the given one if that can be. With none, `obstacle` says why.
    """
    if not (decisions := await rows_of(db, sql.turned_down, revision_id)):
        return None
    way_back = await db.fetchrow(sql.way_back, revision_id, import_id)
    assert way_back
    obstacle = (
        "A later file of this dataset has arrived since."
        if way_back["later_import_id"]
        else "Its rows have been cleaned up."
    )
    return {
        "decisions": decisions,
        "first_doubts": await db.fetchval(sql.first_doubts, revision_id) or [],
        "restore_by": way_back["import_id"] if way_back["approvable"] else None,
        "obstacle": None if way_back["approvable"] else f"{obstacle} {IMPORT_AGAIN}",
    }


async def rejected_rows(
    db: Connection, import_id: UUID, reason: str | None, limit: int | None, offset: int = 0
) -> list[Report]:
    """Quarantined and duplicate rows, each with a sentence that explains its reason."""
    rows = await rows_of(db, sql.rejected_rows, import_id, reason, limit, offset)
    for row in rows:
        other = f"row {row['repeats_row']}" if row["repeats_row"] else "another row"
        row["explanation"] = EXPLANATIONS[row["reason"]].format(other=other)
        row["cells"] = json.loads(row["cells"])
    return rows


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
