"""How the CLI and the console act: they send a command, and read the answer from the database."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import aio_pika

from anp_contracts.errors import AnpError, Refused
from anp_contracts.messages.base import Command
from anp_runtime.database import Connection, Queries
from anp_runtime.topology import BROKER_ERRORS, EXCHANGE, cause_of, headers_of

sql = Queries(__file__)
# With no handler, Python would print the client's own warnings beside the sentence for a fault.
logging.getLogger("aiormq").addHandler(logging.NullHandler())

Send = Callable[[Command], Awaitable[None]]


@asynccontextmanager
async def commands(broker_url: str) -> AsyncIterator[Send]:
    """A function that returns once the broker holds a command."""
    try:
        connection = await aio_pika.connect(broker_url, timeout=10)
    except BROKER_ERRORS as error:
        raise AnpError(
            f"Cannot reach the broker ({cause_of(error)}). Nothing was sent. See `anp status`."
        ) from None
    async with connection:
        channel = await connection.channel(on_return_raises=True)
        exchange = await channel.get_exchange(EXCHANGE, ensure=False)

        async def send(command: Command) -> None:
            message = aio_pika.Message(
                command.model_dump_json().encode(),
                headers=headers_of(command),
                content_type="application/json",
                delivery_mode=aio_pika.DeliveryMode.PERSISTENT,
                priority=9 if command.urgent else None,
            )
            try:
                await exchange.publish(message, command.topic, timeout=15)
            except BROKER_ERRORS as error:
                raise AnpError(
                    f"The broker did not confirm the command ({cause_of(error)}), which may yet be carried out. "
                    "It may be short of disk or memory. See `anp status`."
                ) from None

        yield send


@asynccontextmanager
async def progress(db: Connection) -> AsyncIterator[Callable[[], Awaitable[None]]]:
    """A function that waits until any service has finished a message, or half a second has passed."""
    stirred = asyncio.Event()

    def stir(*_notification: object) -> None:
        stirred.set()

    async def wait() -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(stirred.wait(), 0.5)
        stirred.clear()

    await db.add_listener("anp_progress", stir)
    try:
        yield wait
    finally:
        await db.remove_listener("anp_progress", stir)


async def ask(db: Connection, broker_url: str, command: Command, timeout: float | None = 30) -> str:
    """Send a command and return the service's answer. Raises `Refused` with its reason."""
    service = getattr(command, "service", command.consumers[0])
    async with progress(db) as stirred:
        async with commands(broker_url) as send:
            await send(command)
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not (row := await db.fetchrow(sql.answer_to, service, command.message_id)):
                    await stirred()
            if row["refused"]:
                raise Refused(row["answer"])
            return str(row["answer"] or "Done.")
    raise AnpError(f"The {service} has not answered yet. The command stays queued for it. See `anp status`.")
