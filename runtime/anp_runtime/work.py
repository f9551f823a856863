"""What a handler or a background job has to work with."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime

from anp_contracts.messages.base import ImportEvent, Message, now
from anp_runtime import outbox
from anp_runtime.blobs import Blobs
from anp_runtime.database import Pool, Queries
from anp_runtime.disk import Disk, measure
from anp_runtime.outbox import Transaction
from anp_runtime.settings import ServiceSettings

sql = Queries(__file__)


class AlreadyHandled(Exception):
    """Another delivery of the same message committed first."""


@dataclass
class Context:
    service: str
    settings: ServiceSettings
    pool: Pool
    blobs: Blobs
    wake_relay: Callable[[], None]

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        async with self.pool.acquire() as db, db.transaction():
            tx = Transaction(db)
            yield tx
            await outbox.store(self.service, tx)
        for delay in {each.delay or 0 for each in tx.outgoing}:
            asyncio.get_running_loop().call_later(delay, self.wake_relay)

    def disk(self) -> Disk:
        return measure(self.settings.blob_url, self.settings.min_free_bytes)


@dataclass
class Work(Context):
    """The handling of one message."""

    message: Message
    started_at: datetime = field(default_factory=now)
    committed: bool = False

    @asynccontextmanager
    async def commit(self) -> AsyncIterator[Transaction]:
        """A handler's last transaction. It records the message as handled, so it takes effect exactly once.

        Anything that a handler does before it must be safe to repeat.
        """
        message = self.message
        async with self.transaction() as tx:
            yield tx
            first = await tx.db.fetchval(
                sql.record_handled,
                self.service,
                message.message_id,
                message.topic,
                message.import_.import_id if isinstance(message, ImportEvent) else None,
                self.started_at,
                tx.answer,
                tx.refused,
            )
            if not first:
                raise AlreadyHandled
        self.committed = True
