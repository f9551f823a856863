"""What people decide: approval, rejection, rollback and withdrawal."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID

from anp_contracts.errors import Refused
from anp_contracts.messages.base import Decision, Import
from anp_contracts.messages.concerns import Dismiss
from anp_contracts.messages.revisions import (
    AGAINST_EARLIER_WEEK,
    ApproveImport,
    RejectImport,
    RollBack,
    Withdraw,
)
from anp_publisher import lifecycle, revisions
from anp_publisher.cases import case_of
from anp_publisher.gates import TAKES_ROWS_AWAY, doubts_about
from anp_publisher.judging import Arrival, last_word, record_verdict
from anp_publisher.lifecycle import Approved, Doubted, Event, LetIn, Rejected, RolledBack, Step, Withdrawn
from anp_publisher.revisions import Stored, subject_of
from anp_readmodel import reports
from anp_runtime import decisions
from anp_runtime.database import Connection, Queries, lock
from anp_runtime.outbox import Transaction
from anp_runtime.work import Work

sql = Queries(__file__)


def _named(import_: Import) -> str:
    return f"The import of {import_.name} ({str(import_.import_id)[:8]})"


async def _import(db: Connection, import_id: UUID) -> tuple[Arrival, Stored]:
    row = await db.fetchrow(sql.import_by_id, import_id)
    if row is None:
        raise Refused(f"No import has the ID {import_id}. See `anp review list`.")
    if row["outcome"] in (None, "failed"):
        state = "has failed" if row["outcome"] else "is still under way"
        raise Refused(f"{_named(Import(**row))} {state}, so there is nothing to decide.")
    return Arrival(**row), await revisions.load(db, row["revision_no"])


async def _import_of(db: Connection, revision_id: UUID) -> UUID:
    import_id: UUID | None = await db.fetchval(sql.judged_import_of, revision_id)
    if import_id is None:
        raise Refused(f"No finished import has the revision {revision_id}. See `anp revisions list`.")
    return import_id


@asynccontextmanager
async def _deciding(
    work: Work, command: ApproveImport | RejectImport | RollBack | Withdraw
) -> AsyncIterator[tuple[Transaction, Arrival, Stored]]:
    """A decision about any revision is about its whole dataset."""
    async with work.commit() as tx:
        await lock(tx.db, "pointer")
        if isinstance(command, RollBack | Withdraw):
            arrival, stored = await _import(tx.db, await _import_of(tx.db, command.revision_id))
        else:
            arrival, stored = await _import(tx.db, command.import_id)
        async with decisions.deciding(tx, command, [subject_of(stored.history[arrival.revision_no].dataset)]):
            yield tx, arrival, stored
        await tx.db.execute(sql.check_summaries, [arrival.revision_no])
        await tx.db.execute(sql.show_revisions)


async def _step(db: Connection, arrival: Arrival, stored: Stored, event: Event) -> Step:
    try:
        return lifecycle.apply(stored.history, event)
    except lifecycle.Outdated as error:
        later, _ = await _import(db, await _import_of(db, stored.ids[error.later.revision_no]))
        raise Refused(
            f"{_named(arrival)} is outdated. {_named(later)} brought a later file of {error.later.dataset}. "
            "To go back all the same, import the file again, and approve that import."
        ) from None
    except Refused as error:
        raise Refused(f"{error} {await last_word(db, arrival)}".strip()) from None


async def _carry_out(
    tx: Transaction, command: Decision, action: str, arrival: Arrival, stored: Stored, step: Step
) -> None:
    await tx.db.execute(sql.record_decision, arrival.import_id, action, command.by, command.reason)
    await revisions.save(tx, arrival, stored, step)


async def _let_followers_in(
    tx: Transaction, command: Decision, approved: Arrival, stored: Stored
) -> list[str]:
    """Judge again what is now compared with the approved revision, or with one that follows it in."""
    let_in = {stored.ids[approved.revision_no]: stored.history[approved.revision_no].dataset}
    for row in await tx.db.fetch(sql.held_later, approved.revision_no):
        arrival, stored = await _import(tx.db, row["import_id"])
        case = await case_of(tx.db, stored.history, arrival.revision_no)
        if not (case.comparable and case.comparable.revision_id in let_in):
            continue
        dataset = case.content.dataset.key
        if doubts := doubts_about(case):
            await record_verdict(tx, arrival, case, doubts)
            await decisions.note(tx.db, subject_of(dataset), f"The file {arrival.name} was judged again.")
        elif {doubt.code for doubt in arrival.doubts} <= AGAINST_EARLIER_WEEK:
            await record_verdict(tx, arrival, case, ())
            step = lifecycle.apply(stored.history, LetIn(arrival.revision_no, approved.revision_no))
            await revisions.save(tx, arrival, stored, step)
            await decisions.note(
                tx.db, subject_of(dataset), f"{command.by}'s approval of an earlier week published {dataset}."
            )
            let_in[case.content.revision_id] = dataset
    return list(let_in.values())


async def _hold_for_unseen_doubts(tx: Transaction, arrival: Arrival, stored: Stored) -> bool:
    """The gates never saw an `unchanged` import, and any other may take rows that were published after they did."""
    unjudged = arrival.outcome == "unchanged"
    if not unjudged and not await tx.db.fetchval(sql.overtaken, arrival.import_id):
        return False
    case = await case_of(tx.db, stored.history, arrival.revision_no)
    doubts = doubts_about(case)
    unseen = [
        each.message
        for each in doubts
        if each not in arrival.doubts and (unjudged or each.code == TAKES_ROWS_AWAY)
    ]
    if not unseen:
        return False
    step = lifecycle.apply(stored.history, Doubted(arrival.revision_no, arrival.fetched_at))
    await record_verdict(tx, arrival, case, doubts)
    await revisions.save(tx, arrival, stored, step)
    await tx.db.execute(sql.set_outcome, arrival.import_id, "held")
    what = f"The file {arrival.name} is held for a new reason. {' '.join(unseen)}"
    await decisions.note(tx.db, subject_of(case.content.dataset.key), what)
    tx.answer, tx.refused = f"Nothing was published. {what} If you want that, approve it again.", True
    return True


async def approve(command: ApproveImport, work: Work) -> None:
    async with _deciding(work, command) as (tx, arrival, stored):
        number = arrival.revision_no
        step = await _step(tx.db, arrival, stored, Approved(number, arrival.fetched_at))
        if stored.history[number].state in lifecycle.TURNED_DOWN and arrival.outcome != "held":
            decisions.protect(await tx.db.fetchrow(sql.last_word, arrival.sha256), command)
        if not await tx.db.fetchval(sql.is_staged, number):
            raise Refused(
                f"The rows of {arrival.name} were cleaned up. Import the file again, and approve that."
            )
        if not await _hold_for_unseen_doubts(tx, arrival, stored):
            await _carry_out(tx, command, "approved", arrival, stored, step)
            await tx.db.execute(sql.set_outcome, arrival.import_id, "published")
            tx.answer = f"Published {', '.join(await _let_followers_in(tx, command, arrival, stored))}."


async def reject(command: RejectImport, work: Work) -> None:
    async with _deciding(work, command) as (tx, arrival, stored):
        if arrival.outcome != "held":
            refusal = f"{_named(arrival)} is {arrival.outcome}, not held."
            raise Refused(f"{refusal} {await last_word(tx.db, arrival)}".strip())
        step = await _step(tx.db, arrival, stored, Rejected(arrival.revision_no))
        await _carry_out(tx, command, "rejected", arrival, stored, step)
        tx.answer = f"Rejected {arrival.name}. Its bytes stay out until a person approves them."


async def take_back(command: RollBack | Withdraw, work: Work) -> None:
    event, action, done = (
        (Withdrawn, "withdrawn", "Withdrew")
        if isinstance(command, Withdraw)
        else (RolledBack, "rolled-back", "Rolled back")
    )
    async with _deciding(work, command) as (tx, arrival, stored):
        step = await _step(tx.db, arrival, stored, event(arrival.revision_no))
        effects = await reports.effects_of_taking_back(tx.db, command.revision_id, event is Withdrawn, "is")
        await _carry_out(tx, command, action, arrival, stored, step)
        dataset = stored.history[arrival.revision_no].dataset
        tx.answer = " ".join([f"{done} revision {str(command.revision_id)[:8]} of {dataset}.", *effects])


async def dismiss(command: Dismiss, work: Work) -> None:
    """The log of decisions is all that remembers it."""
    async with work.commit() as tx:
        await lock(tx.db, "dismissals")
        async with decisions.deciding(tx, command, [f"concern {key}" for key in command.keys]):
            tx.answer = f"Dismissed {len(command.keys)}."
