"""Every change between two revisions: a page at a time, or as one CSV file."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any
from uuid import UUID

from starlette.responses import Response, StreamingResponse

from anp_api.console.page import Download, Facts, Paging, Visit, found, reading
from anp_api.public.revisions import DiffCursor
from anp_readmodel.comparisons import comparison, predecessor, stored_pair
from anp_runtime.database import Connection, Queries
from anp_runtime.work import Context

sql = Queries(__file__, "changes.sql")

CHANGES_AT_ONCE = 5000
PAIR = "pair of stored revisions of one dataset"


class Asked(Paging):
    against: UUID | None = None


async def page_of_changes(db: Connection, visit: Visit) -> Facts:
    asked, revision_id = Asked.model_validate(visit.query), visit.path["revision_id"]
    compared = await comparison(db, asked.against or await predecessor(db, revision_id), revision_id)
    if asked.against:
        found(compared, PAIR)
    rows = await db.fetch(sql.page, compared["against"], revision_id, *asked.window) if compared else []
    return asked.of(rows) | {"comparison": compared}


async def _parts(context: Context, older: UUID, newer: UUID) -> AsyncIterator[list[Any]]:
    """Each part is read by itself, so a slow client holds neither a connection nor more than one part."""
    subject = None
    while True:
        last = DiffCursor(subject=subject).last
        async with reading(context) as db:
            found(await stored_pair(db, older, newer), PAIR)
            part = await db.fetch(
                sql.after, older, newer, last["last_key"], last["last_subject"], CHANGES_AT_ONCE
            )
        yield part
        if len(part) < CHANGES_AT_ONCE:
            return
        subject = part[-1]["subject"]


async def as_csv(context: Context, visit: Visit) -> Response:
    older, newer = visit.path["against"], visit.path["revision_id"]
    parts = _parts(context, older, newer)
    # A fault in the first part is still a page. A later one breaks the connection, so no part passes for the whole.
    first = await anext(parts)
    # Only a replica that exports pays for polars, and other requests do not wait while it loads.
    await asyncio.to_thread(__import__, "polars")
    from anp_readmodel.exports.changes import CSV, csv_lines

    async def content() -> AsyncIterator[bytes]:
        yield CSV.opening + await asyncio.to_thread(csv_lines, first)
        async for part in parts:
            yield await asyncio.to_thread(csv_lines, part)

    saved_as = f'attachment; filename="anp-changes-{str(older)[:8]}-to-{str(newer)[:8]}.csv"'
    return StreamingResponse(content(), media_type="text/csv", headers={"Content-Disposition": saved_as})


DOWNLOADS = (Download("/revisions/{revision_id:uuid}/changes-from/{against:uuid}.csv", as_csv),)
