"""The broker's exchanges and queues, who may use them, and how a message looks on the wire.

    anp (topic) ──> anp.S (queue) ──delivery limit──> anp.S.dead (queue) ──> the dead-letter table
                      ^     └──────retries spent─────────^
    anp.S (fanout) ───┘ <──expiry── anp.S.retry (queue)

A message waits in anp.S.retry only during an outage, and always for the same time, since the broker expires
them in order. The longer and unequal waits after a failed attempt are spent in the outbox.

Each of a service's three queues has a fanout exchange of its own name, so a message keeps its routing key.
"""

import asyncio
import re
from contextlib import suppress
from typing import Any

import aio_pika

from anp_contracts.errors import AnpError
from anp_contracts.messages.base import Message
from anp_contracts.messages.catalogue import MESSAGES
from anp_contracts.vocabulary import WORKERS

EXCHANGE = "anp"
BROKER_ERRORS = (OSError, aio_pika.exceptions.AMQPError, aio_pika.exceptions.ChannelInvalidStateError)
"""What an unreachable or restarting broker raises."""
PROBE = "probe"
"""The topic of an empty message that tests the broker. Its consumer drops it."""
CRASH_LIMIT = 20
"""Deliveries that end with no answer before the broker gives up on a message. Retries are counted apart."""


def cause_of(error: BaseException) -> str:
    """A time-out has no text of its own."""
    return str(error) or "it did not answer in time"


def work_queue(service: str) -> str:
    return f"anp.{service}"


def retry_queue(service: str) -> str:
    return f"anp.{service}.retry"


def dead_queue(service: str) -> str:
    return f"anp.{service}.dead"


def headers_of(message: Message) -> dict[str, Any]:
    return {"anp-version": message.version}


def permissions(account: str) -> dict[str, str]:
    """RabbitMQ's patterns for one account. `topics` limits what it may write to the shared exchange."""
    own = re.escape(work_queue(account)) + r"(\.retry|\.dead)?"
    topics = "|".join(re.escape(topic) for topic, kind in MESSAGES.items() if account in kind.producers)
    return {
        "configure": "^$",
        "read": f"^{own}$",
        "write": f"^({EXCHANGE}|{own})$",
        "topics": f"^({topics})$",
    }


def _dead_lettering_to(exchange: str) -> dict[str, Any]:
    return {
        "x-dead-letter-exchange": exchange,
        "x-dead-letter-strategy": "at-least-once",
        "x-overflow": "reject-publish",
    }


async def _as_admin(broker_url: str) -> aio_pika.abc.AbstractConnection:
    try:
        return await aio_pika.connect(broker_url, timeout=30)
    except (*BROKER_ERRORS, ValueError) as error:
        raise AnpError(f"Cannot reach the broker as its admin ({cause_of(error)}). Check its URL.") from None


async def declare(broker_url: str) -> None:
    """Create everything before any service starts, so that no message finds its queue missing."""
    async with await _as_admin(broker_url) as connection:
        channel = await connection.channel()
        shared = await channel.declare_exchange(EXCHANGE, aio_pika.ExchangeType.TOPIC, durable=True)
        for service in WORKERS:
            queues: dict[str, dict[str, Any]] = {
                dead_queue(service): {"x-delivery-limit": -1},
                work_queue(service): {
                    "x-delivery-limit": CRASH_LIMIT,
                    **_dead_lettering_to(dead_queue(service)),
                },
                retry_queue(service): _dead_lettering_to(work_queue(service)),
            }
            for name, arguments in queues.items():
                queue = await channel.declare_queue(
                    name, durable=True, arguments={"x-queue-type": "quorum", **arguments}
                )
                await queue.bind(
                    await channel.declare_exchange(name, aio_pika.ExchangeType.FANOUT, durable=True)
                )
                if name == work_queue(service):
                    for topic, kind in MESSAGES.items():
                        if service in kind.consumers:
                            await queue.bind(shared, topic)


async def probe(broker_url: str, seconds: float) -> bool:
    """Write to every queue, which a broker with damaged files fails at. False if an alarm blocks all publishing."""
    message = aio_pika.Message(b"{}", delivery_mode=aio_pika.DeliveryMode.PERSISTENT, expiration=0.001)
    names = [name(service) for service in WORKERS for name in (work_queue, retry_queue, dead_queue)]
    connection = await _as_admin(broker_url)
    assert connection.transport
    try:
        async with asyncio.timeout(seconds):
            channel = await connection.channel(on_return_raises=True)
            exchanges = [await channel.get_exchange(name, ensure=False) for name in names]
            await asyncio.gather(*(exchange.publish(message, PROBE) for exchange in exchanges))
    except TimeoutError:
        try:
            await asyncio.wait_for(connection.transport.connection.ready(), 0.1)
        except TimeoutError:
            return False
        raise
    finally:
        with suppress(*BROKER_ERRORS):
            await asyncio.wait_for(connection.close(), 2)
    return True
