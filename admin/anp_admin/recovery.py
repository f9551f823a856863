"""Messages that only a lost broker held: after a restore, or when the broker's disk is gone."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from uuid import UUID

from anp_contracts.messages.catalogue import MESSAGES
from anp_runtime import topology
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "recovery.sql")


def _message_id(body: bytes) -> UUID | None:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        return UUID(json.loads(body)["message_id"])
    return None


async def unfinished(db: Connection) -> AsyncIterator[tuple[str, int, bytes]]:
    """Each service that has yet to deal with a published message, with that message's position and body."""
    async for row in db.cursor(sql.sent):
        if row["topic"] in MESSAGES and (message_id := _message_id(row["body"])):
            shared = row["exchange"] == topology.EXCHANGE
            services = MESSAGES[row["topic"]].consumers if shared else (row["service"],)
            for waiting in await db.fetch(sql.yet_to_handle, services, message_id):
                yield waiting["service"], row["position"], row["body"]


async def resend(db: Connection) -> None:
    """Put each unfinished message in the outbox of the service that lacks it. It needs an admin's transaction."""
    wanted = [
        (service, topology.work_queue(service), position) async for service, position, _ in unfinished(db)
    ]
    await db.executemany(sql.resend, wanted)
