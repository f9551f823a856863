"""Keeps the claims table small. The directory gives the same answers before and after thinning."""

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


async def restore(revision_id: UUID, work: Work) -> None:
    """A revision's standing changed, so claims that were thinned out may matter again."""
    async with work.commit() as tx:
        await lock(tx.db, "claims")
        if await tx.db.fetchval(sql.was_thinned, revision_id) and await tx.db.fetchval(
            sql.restore_claims, revision_id
        ):
            await tx.db.execute(sql.record_change, "directory", {"revision_id": revision_id})
            tx.emit(DirectoryChanged())
