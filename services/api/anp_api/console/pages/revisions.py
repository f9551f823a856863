"""Revisions: what is current, what one changed, rollback and withdrawal."""

from uuid import UUID

from anp_api.console.page import PAGE_ROWS, Action, Facts, Page, Paging, Visit, found
from anp_api.console.pages.changes import page_of_changes
from anp_contracts.messages.revisions import RollBack, Withdraw
from anp_contracts.sources import Kind
from anp_readmodel.reports import effects_of_taking_back, turned_down
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "revisions.sql")

STATES = ("current", "superseded", "held", "rejected", "rolled-back", "withdrawn")


async def history(db: Connection, visit: Visit) -> Facts:
    paging = Paging.model_validate(visit.query)
    rows = await db.fetch(sql.revisions, *map(visit.query.get, ("state", "kind", "q")), *paging.window)
    return paging.of(rows) | {"states": STATES, "kinds": list(Kind)}


async def effects_of(db: Connection, revision_id: UUID, state: str | None) -> dict[str, list[str]]:
    """What each way of taking a revision back would do. One that was never public is for rejecting."""
    allowed = {"roll-back": ("current",), "withdraw": ("current", "superseded", "rolled-back")}
    return {
        action: await effects_of_taking_back(db, revision_id, action == "withdraw")
        for action, states in allowed.items()
        if state in states
    }


async def one(db: Connection, visit: Visit) -> Facts:
    it = found(await db.fetchrow(sql.revision, visit.path["revision_id"]), "revision")
    editions = await db.fetch(sql.of_dataset, it["dataset"], PAGE_ROWS + 1)
    return await page_of_changes(db, visit) | {
        "it": it,
        "turned_down": await turned_down(db, it["revision_id"], it["import_id"]),
        "effects": await effects_of(db, it["revision_id"], it["state"]),
        "editions": Paging().of(editions),
    }


TAKING_BACK: dict[str, Action] = {
    "roll-back": lambda visit: [RollBack(**visit.fields("revision_id"))],
    "withdraw": lambda visit: [Withdraw(**visit.fields("revision_id"))],
}

PAGES = (
    Page("/revisions", "revisions.html", history),
    Page("/revisions/{revision_id:uuid}", "revision.html", one, TAKING_BACK),
)
