"""Drops the rows and batches that readers do not see and that wait for nobody. Records and source bytes stay."""

from datetime import timedelta

from anp_contracts.messages.base import now
from anp_publisher.settings import PublisherSettings
from anp_runtime.database import Queries, lock
from anp_runtime.retention import named_by_dead_letters
from anp_runtime.telemetry import log
from anp_runtime.work import Context

sql = Queries(__file__)


settings = PublisherSettings()


async def drop_unused_rows(context: Context) -> bool:
    """One revision at a time, so that no import waits long for the lock."""
    kept_for = timedelta(days=settings.staging_days)
    async with context.transaction() as tx:
        await lock(tx.db, "pointer")
        if revision_no := await tx.db.fetchval(sql.clean_up, kept_for):
            await tx.db.execute(sql.unstage, revision_no)
        else:
            await tx.db.execute(sql.clean_up_failures, kept_for)
        return bool(revision_no)


async def sweep_batches(context: Context) -> None:
    """Delete old batches that nothing needs.

    Only a message knows the batches of an import that is under way, so the sweep gives way to any import.
    """
    store, pool = context.blobs.store, context.pool
    cutoff = now() - timedelta(days=context.settings.retention_days)
    old = [
        each["path"]
        async for page in store.list_async("batches")
        for each in page
        if each["last_modified"] < cutoff
    ]
    if not old or await pool.fetchval(sql.import_under_way):
        return
    needed, deleted = (
        {row[0] for row in await pool.fetch(sql.needed_batches)} | await named_by_dead_letters(pool),
        0,
    )
    for key in old:
        if key.rpartition("/")[2] in needed:
            continue
        if await pool.fetchval(sql.import_under_way):
            break
        try:
            # An import that came and went during the sweep may have stored the same batch again.
            if (await store.head_async(key))["last_modified"] < cutoff:
                await store.delete_async(key)
                deleted += 1
        except FileNotFoundError:
            continue  # Another replica was first.
    if deleted:
        log.info("swept batches", deleted=deleted)
