"""What people decide: approval, rejection and rollback."""

from uuid import UUID

from anp_contracts.errors import Refused
from anp_contracts.messages.base import Decision, Import
from anp_contracts.messages.revisions import ApproveImport, Cause, RejectImport, RollBack
from anp_publisher import revisions
from anp_publisher.gates import doubts_about
from anp_publisher.judging import hold, let_pass
from anp_publisher.revisions import Revision
from anp_runtime.database import Connection, Queries, lock
from anp_runtime.outbox import Transaction
from anp_runtime.work import Work

sql = Queries(__file__)


async def _import(db: Connection, import_id: UUID) -> tuple[Import, str, Revision | None]:
    row = await db.fetchrow(sql.import_by_id, import_id)
    if row is None:
        raise Refused(f"No import has the ID {import_id}. See `anp review list`.")
    return (
        Import(**row),
        row["outcome"] or "running",
        await revisions.find(db, sql.revision, row["revision_no"]),
    )


async def _record(db: Connection, import_: Import, action: str, command: Decision) -> None:
    await db.execute(sql.record_decision, import_.import_id, action, command.by, command.reason)


async def _judge_later_ones(tx: Transaction, approved: Revision) -> list[str]:
    """Judge again what is now compared with the approved revision, or with one that follows it in."""
    let_in = {approved.revision_no: approved.content.dataset.key}
    dataset = approved.content.dataset
    for row in await tx.db.fetch(sql.held_later, dataset.series, dataset.first_day, dataset.last_day):
        import_, _, revision = await _import(tx.db, row["import_id"])
        assert revision
        other = await revisions.comparable(tx.db, revision)
        if other is None or other.revision_no not in let_in or import_.stage_only or not revision.staged:
            continue
        if doubts := doubts_about(revision.content, other.content):
            await hold(tx, import_, revision, doubts, other)
        else:
            await let_pass(tx, import_, other)
            await revisions.publish(tx, import_, revision, Cause.REJUDGED)
            let_in[revision.revision_no] = revision.content.dataset.key
    return list(let_in.values())


async def approve(command: ApproveImport, work: Work) -> None:
    async with work.commit() as tx:
        await lock(tx.db, "pointer")
        import_, outcome, revision = await _import(tx.db, command.import_id)
        if revision is None or outcome == "running" or revision.state == "published":
            raise Refused(f"Import {import_.import_id} is {outcome}, so there is nothing to approve.")
        if newer := await tx.db.fetchval(sql.newer_import, revision.revision_no):
            raise Refused(
                f"Import {import_.import_id} is outdated: import {newer} brought a later file of "
                f"{revision.content.dataset.key}."
            )
        if not revision.staged:
            raise Refused(
                f"The rows of {import_.name} were cleaned up. Import the file again, and approve that."
            )
        await _record(tx.db, import_, "approved", command)
        await revisions.publish(tx, import_, revision, Cause.APPROVAL)
        tx.answer = f"Published {', '.join(await _judge_later_ones(tx, revision))}."


async def reject(command: RejectImport, work: Work) -> None:
    async with work.commit() as tx:
        await lock(tx.db, "pointer")
        import_, outcome, revision = await _import(tx.db, command.import_id)
        if revision is None or outcome != "held":
            advice = " To withdraw it, use `anp revisions rollback`." if outcome == "published" else ""
            raise Refused(f"Import {import_.import_id} is {outcome}, not held.{advice}")
        await _record(tx.db, import_, "rejected", command)
        await tx.db.execute(sql.reject, revision.revision_no)
        tx.answer = f"Rejected {import_.name}. Its bytes stay out until a person approves them."


async def roll_back(command: RollBack, work: Work) -> None:
    async with work.commit() as tx:
        await lock(tx.db, "pointer")
        revision = await revisions.find(tx.db, sql.revision_if_current, command.revision_id)
        if revision is None:
            raise Refused(f"Revision {command.revision_id} is not current. See `anp revisions list`.")
        import_, _, _ = await _import(tx.db, revision.import_id)
        key = revision.content.dataset.key
        await _record(tx.db, import_, "rolled-back", command)
        await tx.db.execute(sql.withdraw, revision.revision_no)
        earlier = await revisions.find(tx.db, sql.latest_published, key)
        await revisions.move_pointer(tx, import_, Cause.ROLLBACK, revision, earlier)
        now = (
            f"Revision {earlier.revision_id} is current again"
            if earlier
            else "It has no current revision now"
        )
        if earlier and earlier.sha256 == revision.sha256:
            now += ": the same file, as an earlier parser read it. Roll back again to withdraw the file"
        tx.answer = f"Rolled back {key}. {now}."
