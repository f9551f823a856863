"""State and outgoing messages commit together. A relay then hands the messages to the broker."""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple

from anp_contracts.errors import AnpError
from anp_contracts.messages.base import Message
from anp_contracts.messages.catalogue import MESSAGES
from anp_runtime.broker import Broker, Envelope
from anp_runtime.database import Connection, Pool, Queries
from anp_runtime.telemetry import label_dataset, trace_headers
from anp_runtime.topology import EXCHANGE, headers_of, work_queue

sql = Queries(__file__)


class Outgoing(NamedTuple):
    envelope: Envelope
    delay: float | None = None
    """Set for a message that a service sends back to its own queue: the seconds until then."""


@dataclass
class Transaction:
    db: Connection
    outgoing: list[Outgoing] = field(default_factory=list)
    answer: str | None = None
    """For a command: what to tell the person who sent it."""
    refused: bool = False
    """The answer is a refusal. Raise `Refused` instead, unless something must be kept all the same."""

    def emit(self, message: Message) -> None:
        """Send a message if, and when, this transaction commits."""
        label_dataset(message)
        headers = headers_of(message) | trace_headers(message)
        self.outgoing.append(Outgoing(Envelope(message.topic, headers, message.model_dump_json().encode())))

    def take_again(self, envelope: Envelope, delay: float = 0) -> None:
        """Put a message back in this service's queue, after the delay and once the disk has room."""
        self.outgoing.append(Outgoing(envelope, delay))


async def store(service: str, tx: Transaction) -> None:
    rows = []
    for each, delay in tx.outgoing:
        consumers: tuple[str, ...]
        if delay is not None:
            exchange, consumers = work_queue(service), (service,)
        elif service in MESSAGES[each.topic].producers:
            exchange, consumers = EXCHANGE, MESSAGES[each.topic].consumers
        else:  # The broker would refuse it for ever, and everything behind it would wait.
            raise AnpError(f"The {service} is not a producer of {each.topic}.")
        rows.append((service, exchange, each.topic, each.headers, each.body, consumers, delay))
    if rows:
        await tx.db.executemany(sql.add_to_outbox, rows)


async def relay(service: str, pool: Pool, broker: Broker, has_room: bool) -> bool:
    """Publish some waiting messages, and say if there were any. A crash here sends them again."""
    async with pool.acquire() as db, db.transaction():
        rows = await db.fetch(sql.take_from_outbox, service, has_room)
        await asyncio.gather(
            *(
                broker.publish(row["exchange"], Envelope(row["topic"], row["headers"], row["body"]))
                for row in rows
            )
        )
    return bool(rows)
