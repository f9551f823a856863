"""A service's connection to RabbitMQ: confirmed, persistent publishing, and bounded consuming."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import aio_pika
from aio_pika.abc import AbstractIncomingMessage
from faststream import AckPolicy
from faststream.rabbit import Channel, RabbitBroker, RabbitQueue
from faststream.rabbit.message import RabbitMessage

from anp_contracts.messages.catalogue import MESSAGES
from anp_runtime import metrics
from anp_runtime.telemetry import describe, log
from anp_runtime.topology import EXCHANGE, PROBE


@dataclass(frozen=True)
class Envelope:
    """A message as the broker carries it, whether or not it can be decoded."""

    topic: str
    headers: dict[str, Any]
    body: bytes

    def storable(self, *kept: str) -> "Envelope":
        """With only these headers, in a form that PostgreSQL takes. Anyone with an account can put a NUL in one."""
        headers = {
            key: value if isinstance(value, int) else value.replace("\x00", "")
            for key, value in self.headers.items()
            if key in ("anp-version", "traceparent", "tracestate", *kept) and isinstance(value, str | int)
        }
        return Envelope(self.topic.replace("\x00", ""), headers, self.body)


class Broker:
    def __init__(self, url: str, service: str) -> None:
        self._app_id = f"anp-{service}"
        self._stream = RabbitBroker(
            url,
            default_channel=Channel(on_return_raises=True),
            fail_fast=False,
            reconnect_interval=1,
            graceful_timeout=20,
            logger=None,
            apply_types=False,
        )

    def consume(self, queue: str, prefetch: int, handle: Callable[[Envelope], Awaitable[None]]) -> None:
        """A message is acknowledged when `handle` returns, and goes back to the queue if it raises."""

        async def envelope(message: RabbitMessage) -> Envelope:
            raw: AbstractIncomingMessage = message.raw_message
            return Envelope(raw.routing_key or "", dict(raw.headers), raw.body)

        async def receive(delivered: Any) -> None:
            with metrics.IN_HAND.track_inprogress():
                try:
                    await handle(delivered)
                except Exception as error:
                    log.warning(f"a message goes back to {queue}: {describe(error)}")
                    await asyncio.sleep(1)  # The broker hands it out again at once.
                    raise

        self._stream.subscriber(
            RabbitQueue(queue, declare=False),
            channel=Channel(prefetch_count=prefetch),
            ack_policy=AckPolicy.NACK_ON_ERROR,
            decoder=envelope,
            no_reply=True,
        )(receive)

    async def publish(self, exchange: str, envelope: Envelope, expiry: float | None = None) -> None:
        """Returns once the broker has the message on disk."""
        # An event that only outside programs consume may have no queue at all.
        mandatory = exchange != EXCHANGE or bool(MESSAGES[envelope.topic].consumers)
        message = aio_pika.Message(
            envelope.body,
            headers=envelope.headers,
            content_type="application/json",
            delivery_mode=aio_pika.DeliveryMode.PERSISTENT,
            expiration=expiry,
            app_id=self._app_id,
        )
        # FastStream would first declare the exchange passively, which RabbitMQ 4.2.6 and 4.3.0 refuse a service.
        async with asyncio.timeout(15):
            channel = await self._stream.config.channel_manager.get_channel()
            target = await channel.get_exchange(exchange, ensure=False)
            await target.publish(message, envelope.topic, mandatory=mandatory)

    async def is_connected(self) -> bool:
        return self._stream.running and await self._stream.ping(0.1)

    async def probe(self, queue: str) -> None:
        """Returns once the broker has written a message, which a broker that only answers may be unable to do."""
        await self.publish(queue, Envelope(PROBE, {}, b"{}"), expiry=5)

    async def inspect(self, queue: str) -> tuple[int, int]:
        """How many messages wait in a queue, and how many consumers it has."""
        declared = await self._stream.declare_queue(RabbitQueue(queue, declare=False))
        state = await declared.declare(timeout=3)
        return state.message_count or 0, state.consumer_count or 0

    async def start(self) -> None:
        await self._stream.start()

    async def stop(self) -> None:
        """Lets the messages in hand finish."""
        await self._stream.stop()
