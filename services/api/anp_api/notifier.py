"""Tells a person of each trouble once. It needs no broker, so it can say that the broker is down."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

import asyncpg

from anp_contracts.cpf import mask_cpf
from anp_contracts.errors import AnpError
from anp_contracts.sizes import MIB
from anp_readmodel.concerns import KINDS, Concern
from anp_readmodel.status import troubles
from anp_runtime.database import CONNECTION_ERRORS, Connection, Queries, lock
from anp_runtime.notifications import NotifySettings, send
from anp_runtime.work import Context

sql = Queries(__file__, "notifier.sql")

LOOK_SECONDS = 2
PATIENCE_SECONDS = {"broker": 90, "down": 90, "database": 90}
"""These often mend themselves."""
LONGEST_WAIT_SECONDS = 3600
"""For the rest of a backfill."""
UNTOLD = ("missing", "paused", "behind")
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
class Notifier:
    settings: NotifySettings
    _first_seen: dict[str, float] = field(default_factory=dict)
    _told_of_database: set[str] = field(default_factory=set)

    def _seconds_known(self, key: str) -> float:
        return time.monotonic() - self._first_seen.setdefault(key, time.monotonic())

    async def tell(self, context: Context) -> None:
        try:
            await self._tell_of_troubles(context)
        except (*CONNECTION_ERRORS, asyncpg.DiskFullError):
            await self._tell_of_database(context)
            raise
        self._told_of_database.clear()

    async def _tell_of_database(self, context: Context) -> None:
        """Nothing can record this one, so each replica sends it."""
        if self._seconds_known("database") >= PATIENCE_SECONDS["database"]:
            free = context.disk().free_bytes // MIB
            body = (
                f"It does not answer, or takes no writes. The disk has {free:,} MiB free. See `anp status`."
            )
            for url in set(self.settings.notify_urls) - self._told_of_database:
                await asyncio.to_thread(send, url, "anp-ingest: the database is down", body)
                self._told_of_database.add(url)

    async def _is_ripe(self, db: Connection, concern: Concern) -> bool:
        seconds = self._seconds_known(concern.key)
        if concern.started_at and seconds < LONGEST_WAIT_SECONDS:
            return not await db.fetchval(sql.others_running, concern.started_at)
        if concern.kind == "stale":
            return not await db.fetchval(sql.published_lately)
        return seconds >= PATIENCE_SECONDS.get(concern.kind, 0)

    async def _tell_of_troubles(self, context: Context) -> None:
        # One snapshot, so that a digest has every trouble of the imports that it finds ended.
        async with context.pool.acquire() as db, db.transaction(isolation="repeatable_read", readonly=True):
            await db.execute(sql.be_the_operator)
            listed = [each for each in (await troubles(db))["concerns"] if each.kind not in UNTOLD]
            ripe = [each for each in listed if await self._is_ripe(db, each)]
            totals = await db.fetchval(sql.totals, [each.started_at for each in ripe])
        await context.pool.execute(sql.forget, keys := [each.key for each in listed])
        faults = []
        for url in self.settings.notify_urls if ripe else ():
            try:
                await self._tell_one(context, url, ripe, totals)
            except AnpError as error:  # One address that is down must not keep the others from hearing.
                faults.append(error)
        self._first_seen = {key: self._first_seen[key] for key in keys}
        if faults:
            raise faults[0]

    async def _tell_one(self, context: Context, url: str, ripe: list[Concern], totals: str | None) -> None:
        console = self.settings.console_url or f"http://127.0.0.1:{context.settings.http_port}"
        console = console.rstrip("/").removesuffix("/console") + "/console"
        async with context.pool.acquire() as db, db.transaction():
            await lock(db, "notifications")
            address = sha256(url.encode()).hexdigest()[:16]
            new = {row["key"] for row in await db.fetch(sql.record, address, [each.key for each in ripe])}
            if new:
                title, body = compose([each for each in ripe if each.key in new], totals, console)
                await asyncio.to_thread(send, url, title, body)
