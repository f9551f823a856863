"""Ends the imports that no message will end, as when the one that should have was discarded."""

from anp_contracts.messages.base import Import
from anp_publisher.judging import judge_run
from anp_runtime.database import Queries, lock
from anp_runtime.work import Context

sql = Queries(__file__, "endings.sql")


async def judge_waiting_runs(context: Context) -> None:
    for row in await context.pool.fetch(sql.waiting_runs):
        async with context.transaction() as tx:
            await lock(tx.db, "pointer")
            await judge_run(tx, Import(**row))
