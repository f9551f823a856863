"""Revisions, and the one place where a pointer moves. Callers hold the lock `pointer`."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from anp_contracts.messages.base import Import, Value
from anp_contracts.messages.revisions import Cause, RevisionPublished
from anp_contracts.messages.rows import Content
from anp_runtime.database import Connection, Queries
from anp_runtime.outbox import Transaction

sql = Queries(__file__)

State = Literal["new", "held", "published", "rejected", "rolled-back"]


class Revision(Value):
    revision_no: int
    revision_id: UUID
    state: State
    staged: bool
    as_of: datetime
    sha256: str
    import_id: UUID
    content: Content

    def is_after(self, other: "Revision") -> bool:
        """The same bytes read by a newer parser share their time, and come after."""
        return (self.as_of, self.revision_no) > (other.as_of, other.revision_no)


async def find(db: Connection, query: str, *arguments: object) -> Revision | None:
    row = await db.fetchrow(query, *arguments)
    return Revision(**row) if row else None


async def current(db: Connection, revision: Revision) -> Revision | None:
    """The current revision of the same dataset."""
    return await find(db, sql.current_revision, revision.content.dataset.key)


async def comparable(db: Connection, revision: Revision) -> Revision | None:
    """The revision that it replaces, else the nearest earlier one of its series."""
    dataset = revision.content.dataset
    return await current(db, revision) or await find(
        db, sql.nearest_earlier, dataset.series, dataset.first_day, dataset.last_day
    )


async def move_pointer(
    tx: Transaction, import_: Import, cause: Cause, old: Revision | None, new: Revision | None
) -> None:
    either = new or old
    assert either
    dataset, supersedes = either.content.dataset, old.revision_id if old else None
    subject = {
        "dataset": dataset.key,
        "cause": cause,
        "revision_id": new.revision_id if new else None,
        "supersedes": supersedes,
    }
    kind = "rollback" if cause is Cause.ROLLBACK else "publication"
    change_no = await tx.db.fetchval(sql.record_change, kind, subject)
    [closed] = await tx.db.fetch(
        sql.close_pointers, change_no, dataset.key, either.sha256, dataset.first_day, dataset.last_day
    )
    if new:
        await tx.db.execute(sql.open_pointer, change_no, dataset.key, new.revision_no)
    if dataset.first_day:
        await tx.db.execute(sql.release_days, change_no, *closed)
        await tx.db.execute(sql.assign_days, change_no, *closed)
    content = new.content if new else None
    tx.emit(
        RevisionPublished(
            import_=import_,
            change_no=change_no,
            cause=cause,
            dataset=dataset,
            content=content,
            supersedes=supersedes,
        )
    )


async def publish(tx: Transaction, import_: Import, revision: Revision, cause: Cause) -> None:
    old = await current(tx.db, revision)
    await tx.db.execute(
        sql.mark_published, revision.revision_no, import_.import_id, old.revision_id if old else None
    )
    await move_pointer(tx, import_, cause, old, revision)
