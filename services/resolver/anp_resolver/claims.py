"""Keeps the claims table small. The directory gives the same answers before and after thinning."""

from collections.abc import Iterable
from uuid import UUID

from anp_contracts.messages.directory import DirectoryChanged
from anp_runtime.database import Queries, lock
from anp_runtime.work import Context, Work

sql = Queries(__file__)


async def thin_claims(context: Context) -> None:
    async with context.transaction() as tx:
        await lock(tx.db, "claims")
        if await tx.db.fetch(sql.mark_thinned):
            await tx.db.execute(sql.thin_claims)


async def restore(revision_ids: Iterable[UUID | None], work: Work) -> None:
    """The standing of these revisions changed, so claims that were thinned out may matter again."""
    async with work.commit() as tx:
        await lock(tx.db, "claims")
        thinned = await tx.db.fetch(sql.thinned_among, list(revision_ids))
        if any([await tx.db.fetchval(sql.restore_claims, row["revision_id"]) for row in thinned]):
            await tx.db.execute(sql.record_change, "directory", {})
            tx.emit(DirectoryChanged())
