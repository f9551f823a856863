"""Decides what becomes of an import whose rows are staged. Callers hold the lock `pointer`."""

from dataclasses import asdict
from datetime import datetime
from typing import Literal

from anp_contracts.messages.base import Import
from anp_contracts.messages.revisions import Cause, Doubt, RevisionHeld
from anp_publisher import metrics, revisions
from anp_publisher.gates import GATES, KEPT_OUT, STAGE_ONLY, doubts_about
from anp_publisher.revisions import Revision
from anp_runtime.database import Queries
from anp_runtime.outbox import Transaction
from anp_runtime.telemetry import import_context, log, span

sql = Queries(__file__)

Verdict = tuple[Literal["published", "unchanged", "held"], str | None]
"""The outcome, and a note where the outcome alone would puzzle."""


class Arrival(Import):
    """An import whose rows are all staged."""

    revision_no: int
    fetched_at: datetime
    address_changed: bool

    @property
    def is_news(self) -> bool:
        """A person handed it over, or its address served other bytes before: not a routine check."""
        return self.url is None or self.address_changed


async def hold(
    tx: Transaction, import_: Import, revision: Revision, doubts: list[Doubt], other: Revision | None
) -> None:
    recorded = [doubt.model_dump() for doubt in doubts]
    await tx.db.execute(
        sql.hold, import_.import_id, recorded, other.revision_id if other else None, asdict(GATES)
    )
    dataset = revision.content.dataset
    tx.emit(
        RevisionHeld(import_=import_, dataset=dataset, revision_id=revision.revision_id, doubts=tuple(doubts))
    )


async def let_pass(tx: Transaction, import_: Import, other: Revision | None) -> None:
    await tx.db.execute(sql.let_pass, import_.import_id, other.revision_id if other else None, asdict(GATES))


async def _announce(tx: Transaction, kind: str, revision: Revision) -> None:
    """Readers see something else, though no pointer moved."""
    subject = {"dataset": revision.content.dataset.key, "revision_id": revision.revision_id}
    await tx.db.execute(sql.record_change, kind, subject)


async def _seen_again(tx: Transaction, arrival: Arrival, revision: Revision) -> Verdict:
    """Bytes that were published before move the pointer only when their address goes back to them."""
    current = await revisions.current(tx.db, revision)
    went_back = arrival.address_changed and not arrival.stage_only and arrival.fetched_at > revision.as_of
    if went_back:
        await tx.db.execute(sql.advance_time, revision.revision_no, arrival.fetched_at)
        await _announce(tx, "revision-refetched", revision)
    if current and current.revision_no == revision.revision_no:
        return "unchanged", None
    if went_back and (current is None or arrival.fetched_at > current.as_of):
        await revisions.publish(tx, arrival, revision, Cause.REVERTED)
        return "published", "Its address went back to these earlier bytes."
    return (
        "unchanged",
        "A later file superseded these bytes. To go back to them, use `anp revisions rollback`.",
    )


async def _judge(tx: Transaction, arrival: Arrival, revision: Revision) -> Verdict:
    db = tx.db
    if revision.state == "published":
        return await _seen_again(tx, arrival, revision)
    if revision.state == "new":
        metrics.count_rows(revision.content)
        as_of = await db.fetchval(
            sql.set_time, revision.revision_no, arrival.fetched_at, arrival.address_changed
        )
        revision = revision.model_copy(update={"as_of": as_of})
    elif arrival.is_news:
        as_of = await db.fetchval(sql.advance_time, revision.revision_no, arrival.fetched_at)
        revision = revision.model_copy(update={"as_of": as_of})

    if revision.state == "rolled-back" or await db.fetchval(sql.is_kept_out, revision.sha256):
        await db.execute(sql.keep_out, revision.revision_no)
        if not arrival.is_news:
            return "unchanged", KEPT_OUT.message
        await hold(tx, arrival, revision, [KEPT_OUT], None)
        return "held", None

    if revision.state == "held" and await db.fetchval(sql.newer_import, revision.revision_no):
        return "unchanged", "These bytes were held, and a later file has taken their place."

    other = await revisions.comparable(db, revision)
    doubts = doubts_about(revision.content, other.content if other else None)
    if arrival.stage_only:
        doubts.append(STAGE_ONLY)
    if doubts and revision.state == "held" and not arrival.is_news:
        return "unchanged", "These bytes are still held. See `anp review list`."
    if doubts:
        await hold(tx, arrival, revision, doubts, other)
        return "held", None

    await let_pass(tx, arrival, other)
    if other and other.content.dataset.key == revision.content.dataset.key and other.is_after(revision):
        await db.execute(sql.mark_published, revision.revision_no, arrival.import_id, None)
        await _announce(tx, "earlier-revision", revision)
        return "unchanged", "A later file is current already. This one is kept as an earlier revision."
    await revisions.publish(tx, arrival, revision, Cause.IMPORT)
    return "published", None


async def judge_run(tx: Transaction, member: Import) -> None:
    """Once no import of the run is still on its way, judge those that wait, in period order."""
    if await tx.db.fetchval(sql.count_arrived, member.run_id) < member.run_size:
        return
    for row in await tx.db.fetch(sql.waiting_in_run, member.run_id):
        arrival = Arrival(**row)
        revision = await revisions.find(tx.db, sql.revision, arrival.revision_no)
        assert revision
        labels = {"import_id": arrival.import_id, "dataset": revision.content.dataset.key}
        with span("judge", import_context(arrival.import_id), **labels):
            outcome, note = await _judge(tx, arrival, revision)
            await tx.db.execute(sql.conclude, arrival.import_id, outcome, note)
            log.info("judged", outcome=outcome)
