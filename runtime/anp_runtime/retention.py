"""Removes what is only a by-product of the work. Source bytes, revisions and timelines stay for good."""

import re
from datetime import timedelta

from anp_contracts.messages.base import now
from anp_runtime.database import Connection, Pool, Queries
from anp_runtime.telemetry import log
from anp_runtime.work import Context

sql = Queries(__file__)


def checksums_in(body: bytes) -> set[str]:
    """Every blob that a message may name, whether or not this release can decode it."""
    return {each.decode() for each in re.findall(rb"[0-9a-f]{64}", body)}


async def needed_batches(db: "Connection | Pool") -> set[str]:
    needed = {row["sha256"] for row in await db.fetch(sql.needed_batches)}
    return needed.union(*(checksums_in(row["body"]) for row in await db.fetch(sql.waiting_letters)))


async def forget_old_messages(context: Context) -> None:
    await context.pool.execute(sql.forget, context.service, timedelta(days=context.settings.retention_days))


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
    needed, deleted = await needed_batches(pool), 0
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
