"""Politeness that holds across replicas: one download of each source at a time, and a pace for each host."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import UUID

from anp_contracts.data_source import DataSource
from anp_contracts.errors import AnpError
from anp_contracts.messages.intake import DownloadDue, ListingDiscovered
from anp_contracts.messages.rows import ImportFailed
from anp_contracts.sources import source_of
from anp_contracts.vocabulary import ErrorCode
from anp_runtime.database import Pool, Queries, lock
from anp_runtime.http import LONGEST_BACKOFF, Unavailable
from anp_runtime.outbox import Transaction

sql = Queries(__file__)

LONGEST_PAUSE = 6 * 3600
"""Seconds. One wrong Retry-After must not stop a source for good."""


class Paused(AnpError):
    """The host's Retry-After has not run out, and is too long to wait for here."""


def _host(source: DataSource) -> str:
    return urlsplit(source.url).netloc


def _new_call(event: ListingDiscovered | DownloadDue) -> str:
    return DownloadDue(import_=event.import_, kind=event.kind).model_dump_json()


async def join(tx: Transaction, event: ListingDiscovered | DownloadDue) -> None:
    import_, source = event.import_, source_of(event.kind)
    await tx.db.execute(
        sql.join_line, import_.import_id, source.name, _host(source), import_.started_at, _new_call(event)
    )


async def wait_again(tx: Transaction, event: DownloadDue, max_hours: float) -> None:
    """Put a paused download back in its line, and fail all in that line that have been paused for too long."""
    source = source_of(event.kind)
    await join(tx, event)  # A replayed dead letter has no place in the line.
    await tx.db.execute(sql.give_up_turn, event.import_.import_id, _new_call(event))
    await tx.db.execute(sql.pause_line, source.name)
    text = (
        f"{_host(source)} has kept asking for a pause (Retry-After) for over {max_hours:g} hours. "
        "Run `anp discover` later, or download the file and use `anp import`."
    )
    for row in await tx.db.fetch(sql.drop_paused, source.name, timedelta(hours=max_hours)):
        import_ = DownloadDue.model_validate_json(row["message"]).import_
        tx.emit(ImportFailed(import_=import_, code=ErrorCode.DOWNLOAD_FAILED, message=text))


async def leave(tx: Transaction, import_id: UUID) -> None:
    await tx.db.execute(sql.leave_line, import_id)


@asynccontextmanager
async def moving_up(tx: Transaction, offline: bool) -> AsyncIterator[None]:
    """Change the lines inside the block, then call whoever is first in a free one. Offline, they keep their places."""
    await lock(tx.db, "downloads")
    yield
    await tx.db.execute(sql.drop_dead)
    if not offline:
        for row in await tx.db.fetch(sql.call_next, LONGEST_BACKOFF):
            tx.emit(DownloadDue.model_validate_json(row["message"]))


@dataclass(frozen=True)
class Pace:
    pool: Pool
    source: DataSource
    seconds: float

    async def wait(self, host: str) -> None:
        delay = await self.pool.fetchval(sql.book_request, host, self.seconds, LONGEST_BACKOFF + self.seconds)
        if delay is None:
            raise Paused(f"{host} asked not to be called for a while.")
        await asyncio.sleep(delay)

    @asynccontextmanager
    async def heeding(self) -> AsyncIterator[None]:
        """A Retry-After inside the block holds back every request to the host, the runtime's retries too."""
        try:
            yield
        except Unavailable as error:
            if error.retry_after:
                pause = min(error.retry_after, LONGEST_PAUSE)
                await self.pool.execute(sql.pause_host, _host(self.source), pause)
                if pause > LONGEST_BACKOFF:
                    raise Paused(str(error)) from None
            raise
