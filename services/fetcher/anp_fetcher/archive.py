"""The record of every file that came in."""

from dataclasses import dataclass

from anp_contracts.messages.base import Import, Source, now
from anp_contracts.messages.intake import FileFetched
from anp_runtime.database import Pool, Queries
from anp_runtime.outbox import Transaction

sql = Queries(__file__)


@dataclass(frozen=True)
class Served:
    """What an address served. The bytes are in the blob store."""

    sha256: str
    size: int
    conditions: dict[str, str] | None
    """The headers that ask whether it changed. None if it was an error page, and no data."""
    strayed: bool = False
    """It has served other bytes since, which are stuck or only staged."""

    def after(self, before: "Served | None") -> Source:
        changed = (
            before is not None
            and self.conditions is not None
            and (before.strayed or before.sha256 != self.sha256)
        )
        return Source(sha256=self.sha256, size=self.size, fetched_at=now(), address_changed=changed)


async def last_served(pool: Pool, url: str) -> Served | None:
    row = await pool.fetchrow(sql.last_served, url)
    return Served(**row) if row else None


async def record(
    tx: Transaction, import_: Import, source: Source, conditions: dict[str, str] | None = None
) -> None:
    """Note bytes that are in the blob store, and pass them on."""
    await tx.db.execute(
        sql.archive,
        import_.import_id,
        import_.name,
        import_.url,
        source.sha256,
        source.size,
        import_.started_at,
        source.fetched_at,
        conditions,
    )
    tx.emit(FileFetched(import_=import_, source=source))
