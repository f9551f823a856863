"""From a delivery to its handler, and what happens when that fails."""

import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

import asyncpg
from opentelemetry import propagate
from pydantic import ValidationError

from anp_contracts.errors import AnpError, Refused
from anp_contracts.messages.base import ImportEvent, Message
from anp_contracts.messages.catalogue import MESSAGES
from anp_contracts.messages.intake import DownloadDue, FileFetched
from anp_contracts.messages.rows import ContentEvent
from anp_runtime import metrics
from anp_runtime.broker import Broker, Envelope
from anp_runtime.database import CONNECTION_ERRORS, NoConnection, Pool, Queries
from anp_runtime.decisions import Repeated
from anp_runtime.telemetry import dataset_of, describe, log, span
from anp_runtime.topology import PROBE, dead_queue, retry_queue
from anp_runtime.work import AlreadyHandled, Context, Work

sql = Queries(__file__)

OUTAGES = (NoConnection, asyncpg.AdminShutdownError, asyncpg.DiskFullError)
"""No message causes these, even if the database is back by the time that it is asked."""
OUTAGE_PAUSE_SECONDS = 1
NEED_ROOM = (DownloadDue, FileFetched, ContentEvent)
"""These wait while the disk is low, so that what is left serves readers, decisions and the servers' logs."""
ATTEMPT_HEADERS = ("anp-attempts", "anp-first-error", "anp-last-error")

Handler = Callable[[Any, Work], Awaitable[None]]


class Undecodable(AnpError):
    """No number of attempts will make this release understand the message."""


def decode(envelope: Envelope) -> Message:
    kind = MESSAGES.get(envelope.topic)
    if kind is None:
        raise Undecodable(f"no message has the topic {envelope.topic!r}")
    version = envelope.headers.get("anp-version", 1)
    if not isinstance(version, int) or version > kind.version:
        raise Undecodable(f"schema version {version} is newer than {kind.version}; upgrade, then replay it")
    try:
        return kind.model_validate_json(envelope.body)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        where = f" at {'.'.join(map(str, fault['loc']))}" if fault["loc"] else ""
        raise Undecodable(f"not a valid {kind.__name__}: {fault['msg']}{where}") from None


async def database_is_down(pool: Pool) -> bool:
    try:
        await pool.execute("SELECT 1")
    except (*CONNECTION_ERRORS, asyncpg.PostgresError):
        return True
    return False


@dataclass
class Deliveries:
    context: Context
    broker: Broker
    handlers: Mapping[type[Message], Handler]
    in_hand: list[UUID] = field(default_factory=list)

    async def receive(self, envelope: Envelope) -> None:
        """Returns only when the message is handled, or safe elsewhere."""
        if envelope.topic == PROBE:
            return
        # The broker's own `x-` headers describe the last hop, and `x-death` would make the next look like a cycle.
        envelope = envelope.storable(*ATTEMPT_HEADERS)
        try:
            message = decode(envelope)
            if type(message) not in self.handlers:
                raise Undecodable(f"the {self.context.service} does not handle {envelope.topic}")
        except Undecodable as error:
            await self._set_aside(envelope, error, delays=())
            return
        self.in_hand.append(message.message_id)
        try:
            if isinstance(message, NEED_ROOM) and self.context.disk().is_low:
                await self._put_off(envelope, 0)
            else:
                await self._attempt(envelope, message)
        finally:
            self.in_hand.remove(message.message_id)

    async def _attempt(self, envelope: Envelope, message: Message) -> None:
        import_id = message.import_.import_id if isinstance(message, ImportEvent) else None
        parent = propagate.extract(
            {key: value for key, value in envelope.headers.items() if isinstance(value, str)}
        )
        labels = {"import_id": import_id, "dataset": dataset_of(message)}
        try:
            with span(message.topic, parent, **labels):
                await self._handle(message)
        except Exception as error:
            # An outage or a full disk is no fault of the message, so it spends no attempt.
            if isinstance(error, OUTAGES) or await database_is_down(self.context.pool):
                await self._pause(envelope)
            elif isinstance(message, NEED_ROOM) and self.context.disk().is_low:
                await self._put_off(envelope, OUTAGE_PAUSE_SECONDS)
            else:
                with span(f"{message.topic} failed", parent, **labels):
                    await self._set_aside(envelope, error, self.context.settings.retry_delays)

    async def _pause(self, envelope: Envelope) -> None:
        """It must not wait in hand, where the broker would time it out and count a crash."""
        await self.broker.publish(retry_queue(self.context.service), envelope, OUTAGE_PAUSE_SECONDS)

    async def _put_off(self, envelope: Envelope, seconds: float) -> None:
        try:
            async with self.context.transaction() as tx:
                tx.take_again(envelope, seconds)
        except (*CONNECTION_ERRORS, asyncpg.PostgresError):
            await self._pause(envelope)

    async def _handle(self, message: Message) -> None:
        context, began = self.context, time.perf_counter()
        if await context.pool.fetchval(sql.was_handled, context.service, message.message_id):
            return
        work = Work(**vars(context), message=message)
        with suppress(AlreadyHandled):
            try:
                await self.handlers[type(message)](message, work)
            except (Refused, Repeated) as answer:
                async with work.commit() as tx:
                    tx.answer, tx.refused = str(answer), isinstance(answer, Refused)
            if not work.committed:
                async with work.commit():
                    pass
            seconds = time.perf_counter() - began
            metrics.STAGE_SECONDS.labels(context.service, message.topic).observe(seconds)
            log.info("handled", topic=message.topic, seconds=round(seconds, 4))

    async def _set_aside(self, envelope: Envelope, error: Exception, delays: tuple[float, ...]) -> None:
        service, cause = self.context.service, describe(error)
        headers = envelope.headers
        earlier = headers.get("anp-attempts")
        attempts = earlier + 1 if isinstance(earlier, int) and 0 < earlier < 2**31 else 1
        headers = {"anp-first-error": cause, **headers, "anp-attempts": attempts, "anp-last-error": cause}
        marked = replace(envelope, headers=headers)
        if attempts <= len(delays):
            log.warning("will retry", topic=envelope.topic, attempts=attempts, exc_info=error)
            await self._put_off(marked, delays[attempts - 1])
        else:
            log.error("dead letter", topic=envelope.topic, attempts=attempts, exc_info=error)
            await self.broker.publish(dead_queue(service), marked)
        metrics.FAULTS.labels(service, "retried" if attempts <= len(delays) else "dead").inc()
