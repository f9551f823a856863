"""Revisions: what is current, what one changed, and rollback."""

from anp_api.console.page import PAGE_ROWS, Facts, Page, Paging, Visit, found
from anp_contracts.messages.revisions import RollBack
from anp_contracts.vocabulary import Kind
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "revisions.sql")

STATES = ("current", "superseded", "held", "rejected", "rolled-back")
LARGEST_COMPARISON = 30_000
"""Prices in a file, which a week stays under. Comparing a semester takes seconds, and is left to the CLI."""


async def history(db: Connection, visit: Visit) -> Facts:
    paging = Paging.model_validate(visit.query)
    rows = await db.fetch(sql.revisions, *map(visit.query.get, ("state", "kind", "q")), *paging.window)
    return paging.of(rows) | {"states": STATES, "kinds": list(Kind)}


async def one(db: Connection, visit: Visit) -> Facts:
    it = found(await db.fetchrow(sql.revision, visit.path["revision_id"]), "revision")
    changes = None
    if it["replaces"] and (it["kind"] != Kind.PRICE_HISTORY or it["largest"] <= LARGEST_COMPARISON):
        changes = await db.fetch(sql.changes, it["replaces"], it["revision_id"], PAGE_ROWS)
    return {
        "it": it,
        "changes": changes,
        "rows": await db.fetch(sql.of_dataset, it["dataset"], PAGE_ROWS),
    }


PAGES = (
    Page("/revisions", "revisions.html", history),
    Page(
        "/revisions/{revision_id:uuid}",
        "revision.html",
        one,
        {"roll-back": lambda visit: [RollBack(**visit.path, **visit.fields())]},
    ),
)
