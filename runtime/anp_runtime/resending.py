"""Messages that the broker lost: with its disk, to a full one, or because the database was restored beside it.

The database keeps a copy of every message that a service published, so each consumer can see what it has yet to get.
A copy that was not needed after all is harmless, since handlers are idempotent.
"""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from anp_runtime.broker import Envelope
from anp_runtime.database import Queries, lock
from anp_runtime.health import Health
from anp_runtime.telemetry import log
from anp_runtime.work import Context

sql = Queries(__file__)

LOOK_SECONDS = 5
"""Over two heartbeats, in which a replica says what it has in hand."""


@dataclass
class Resender:
    health: Health
    missed_before: set[tuple[UUID, datetime]] = field(default_factory=set)

    async def resend_lost(self, context: Context) -> None:
        """A message counts as lost once two looks in a row have missed the same copy of it."""
        before, self.missed_before = self.missed_before, set()
        if not self.health.is_ready:
            return
        async with context.transaction() as tx:
            await lock(tx.db, f"lost messages of {context.service}")
            for row in await tx.db.fetch(sql.missing, context.service, self.health.queue_depth == 0):
                self.missed_before.add(copy := (row["message_id"], row["sent_at"]))
                if copy in before:
                    tx.take_again(Envelope(row["topic"], row["headers"], row["body"]))
        if tx.outgoing:
            log.warning("sent lost messages again", messages=len(tx.outgoing))
