"""The record of every file that came in."""

from anp_contracts.messages.base import Import, Source
from anp_contracts.messages.intake import FileFetched
from anp_runtime.database import Queries
from anp_runtime.outbox import Transaction

sql = Queries(__file__)


async def record(tx: Transaction, import_: Import, source: Source) -> None:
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
    )
    tx.emit(FileFetched(import_=import_, source=source))
