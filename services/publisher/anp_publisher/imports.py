"""Follows each import until it is ready to be judged. Its events may come in any order."""

from anp_contracts.messages.base import Import, ImportEvent, Source
from anp_contracts.messages.dead_letters import ImportStuck
from anp_contracts.messages.rows import FileRecognised, ImportFailed, RowsResolved
from anp_contracts.vocabulary import ErrorCode
from anp_publisher import staging
from anp_publisher.judging import judge_run
from anp_runtime.database import Connection, Queries, lock
from anp_runtime.outbox import Transaction
from anp_runtime.work import Work

sql = Queries(__file__)


async def _note(db: Connection, event: ImportEvent) -> None:
    source: Source | None = getattr(event, "source", None)
    fields = event.import_.model_dump(mode="json") | (source.model_dump(mode="json") if source else {})
    await db.execute(sql.note_import, fields)


async def _arrive(tx: Transaction, event: ImportEvent) -> None:
    await lock(tx.db, "pointer")
    await _note(tx.db, event)


def _incomplete(tx: Transaction, import_: Import, fault: str) -> None:
    message = f"Nothing was published: {fault}. Import the file again."
    tx.emit(ImportFailed(import_=import_, code=ErrorCode.COUNT_MISMATCH, message=message))


async def note_progress(event: ImportEvent, work: Work) -> None:
    async with work.commit() as tx:
        await _note(tx.db, event)


async def stage_and_judge(event: RowsResolved, work: Work) -> None:
    revision_no = await staging.stage(event, work)
    async with work.commit() as tx:
        await _arrive(tx, event)
        if fault := await staging.miscount(tx.db, revision_no, event.content):
            await tx.db.execute(sql.unstage, revision_no)
            _incomplete(tx, event.import_, fault)
            return
        await tx.db.execute(sql.mark_staged, revision_no, event.unknown_municipality)
        await tx.db.execute(sql.attach_revision, event.import_.import_id, event.content.revision_id)
        await judge_run(tx, event.import_)


async def recognise(event: FileRecognised, work: Work) -> None:
    async with work.commit() as tx:
        await _arrive(tx, event)
        if not await tx.db.fetchval(sql.attach_revision, event.import_.import_id, event.revision_id):
            _incomplete(tx, event.import_, "its staged rows were cleaned up while it was on its way")
            return
        await judge_run(tx, event.import_)


async def fail(event: ImportFailed, work: Work) -> None:
    failure = event.model_dump(mode="json", include={"code", "message", "rows", "reasons"})
    async with work.commit() as tx:
        await _arrive(tx, event)
        if await tx.db.fetchval(sql.fail_import, event.import_.import_id, failure):
            await staging.keep_rejected_rows(tx.db, event, work)
        await judge_run(tx, event.import_)


async def stop_waiting(event: ImportStuck, work: Work) -> None:
    async with work.commit() as tx:
        await _arrive(tx, event)
        await judge_run(tx, event.import_)
