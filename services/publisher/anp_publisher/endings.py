"""Ends the imports that no message will end, as when the one that should have was discarded."""

from anp_contracts.messages.base import Import
from anp_contracts.messages.rows import ImportFailed
from anp_contracts.vocabulary import ErrorCode
from anp_publisher.judging import judge_run
from anp_runtime.database import Queries, lock
from anp_runtime.work import Context

sql = Queries(__file__, "endings.sql")


async def judge_waiting_runs(context: Context) -> None:
    for row in await context.pool.fetch(sql.waiting_runs):
        async with context.transaction() as tx:
            await lock(tx.db, "pointer")
            await judge_run(tx, Import(**row))


async def fail_lost_imports(context: Context) -> None:
    """An import has a message, a dead letter or a place among the downloads until it is staged. These have none."""
    text = "Nothing is working on it any more, since its last message is gone. Import the file again."
    async with context.transaction() as tx:
        for row in await tx.db.fetch(sql.lost):
            tx.emit(ImportFailed(import_=Import(**row), code=ErrorCode.LOST, message=text))
