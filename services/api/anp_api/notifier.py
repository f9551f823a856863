"""Tells a person of each trouble once. It needs no broker, so it can say that the broker is down."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256

import asyncpg

from anp_api.console.access import ROOT
from anp_api.console.page import reading
from anp_contracts.cpf import mask_cpf
from anp_contracts.errors import AnpError
from anp_contracts.sizes import MIB
from anp_readmodel.concerns import KINDS, Concern
from anp_readmodel.status import troubles
from anp_runtime.database import CONNECTION_ERRORS, Queries, lock
from anp_runtime.notifications import NotifySettings, send
from anp_runtime.telemetry import log
from anp_runtime.work import Context

sql = Queries(__file__, "notifier.sql")

LOOK_SECONDS = 2
PATIENCE_SECONDS = {"broker": 90, "down": 90, "database": 90}
"""These often mend themselves."""
LONGEST_WAIT_SECONDS = 3600
"""For the rest of a backfill."""
BACKFILL_SPREAD = timedelta(minutes=5)
"""The imports of one backfill begin this close together, though it may have several runs."""
UNTOLD = ("missing", "paused", "behind", "untold")
"""They follow from what a person did, or from a trouble that was told."""
MOST_LISTED = 5
"""Of each kind, in a digest."""


def _inert(text: str) -> str:
    """A chat must not take a file's name for a mention, a link or markup."""
    return re.sub(r"[@<>\[\]\x00-\x1f]", " ", mask_cpf(text))


def compose(concerns: Sequence[Concern], totals: str | None, console: str) -> tuple[str, str]:
    """A title and a body."""
    counts, parts = Counter(each.kind for each in concerns), []
    for name in filter(counts.get, KINDS):
        for each in [each for each in concerns if each.kind == name][:MOST_LISTED]:
            parts.append(
                f"{name.capitalize()}: {_inert(each.subject)}. {_inert(each.cause)}\n{console}{each.path}"
            )
        if counts[name] > MOST_LISTED:
            parts.append(
                f"{name.capitalize()}: {counts[name] - MOST_LISTED:,} more.\n{console}{KINDS[name].path}"
            )
        parts[-1] += f"\n{KINDS[name].advice}"
    if len(concerns) == 1:
        return f"anp-ingest: {concerns[0].kind}: {_inert(concerns[0].subject)}", parts[0]
    title = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    return f"anp-ingest: {title}", "\n\n".join([*filter(None, [totals]), *parts])


@dataclass
class Address:
    url: str
    failures: int = 0
    retry_at: float = 0
    knows_of_database: bool = False

    @property
    def digest(self) -> str:
        return sha256(self.url.encode()).hexdigest()[:16]

    @asynccontextmanager
    async def backing_off(self) -> AsyncIterator[None]:
        """An address that is down rests ever longer, and keeps no other from hearing."""
        try:
            yield
            self.failures = 0
        except AnpError as error:
            self.failures += 1
            self.retry_at = time.monotonic() + 2 ** min(self.failures, 9)
            log.error(str(error))


class Notifier:
    def __init__(self, settings: NotifySettings) -> None:
        self._console_url = settings.console_url
        self._addresses = [Address(url) for url in settings.notify_urls]
        self._first_seen: dict[str, float] = {}

    def _seconds_known(self, key: str) -> float:
        return time.monotonic() - self._first_seen.setdefault(key, time.monotonic())

    async def tell(self, context: Context) -> None:
        awake = [each for each in self._addresses if each.retry_at <= time.monotonic()]
        try:
            ripe = await self._ripe_concerns(context)
            for address in awake if ripe else ():
                async with address.backing_off():
                    try:
                        await self._tell_what_is_new(context, address, ripe)
                    except AnpError as error:
                        await context.pool.execute(sql.note_unreached, address.digest, str(error))
                        raise
        except (*CONNECTION_ERRORS, asyncpg.DiskFullError):
            if self._seconds_known("database") >= PATIENCE_SECONDS["database"]:
                await self._tell_of_database(context, awake)
            raise
        self._first_seen.pop("database", None)
        for address in self._addresses:
            address.knows_of_database = False

    async def _tell_of_database(self, context: Context, addresses: list[Address]) -> None:
        """Nothing can record this one, so each replica sends it."""
        free = context.disk().free_bytes // MIB
        body = f"It does not answer, or takes no writes. The disk has {free:,} MiB free. See `anp status`."
        for address in addresses:
            async with address.backing_off():
                if not address.knows_of_database:
                    await asyncio.to_thread(send, address.url, "anp-ingest: the database is down", body)
                    address.knows_of_database = True

    def _is_ripe(self, concern: Concern, running_since: list[datetime], published_lately: bool) -> bool:
        seconds = self._seconds_known(concern.key)
        if concern.started_at and seconds < LONGEST_WAIT_SECONDS:
            return all(abs(each - concern.started_at) > BACKFILL_SPREAD for each in running_since)
        if concern.kind == "stale":
            return not published_lately
        return seconds >= PATIENCE_SECONDS.get(concern.kind, 0)

    async def _ripe_concerns(self, context: Context) -> list[Concern]:
        # One snapshot, so that a digest has every trouble of the imports that it finds ended.
        async with reading(context) as db:
            listed = [each for each in (await troubles(db))["concerns"] if each.kind not in UNTOLD]
            running_since = [row[0] for row in await db.fetch(sql.running_since)]
            published_lately = await db.fetchval(sql.published_lately)
        await context.pool.execute(sql.forget, keys := [each.key for each in listed])
        self._first_seen = {
            key: self._first_seen[key] for key in self._first_seen.keys() & {*keys, "database"}
        }
        return [each for each in listed if self._is_ripe(each, running_since, published_lately)]

    async def _tell_what_is_new(self, context: Context, address: Address, ripe: list[Concern]) -> None:
        console = self._console_url or f"http://127.0.0.1:{context.settings.http_port}"
        async with context.pool.acquire() as db, db.transaction():
            await lock(db, "notifications")
            keys = {
                row["key"] for row in await db.fetch(sql.record, address.digest, [each.key for each in ripe])
            }
            if new := [each for each in ripe if each.key in keys]:
                await db.execute(sql.note_reached, address.digest)
                await db.execute(sql.be_the_operator)
                totals = await db.fetchval(sql.totals, [each.started_at for each in new])
                title, body = compose(new, totals, console.rstrip("/").removesuffix(ROOT) + ROOT)
                await asyncio.to_thread(send, address.url, title, body)
