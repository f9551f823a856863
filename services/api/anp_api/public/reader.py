"""Turns a named query into an answer. One statement gives the rows as JSON, and the change that they belong to."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any, NamedTuple

import asyncpg
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from anp_api.public.cursors import Cursor
from anp_api.public.problems import RETRY
from anp_api.public.settings import ApiSettings
from anp_contracts.sources import ATTRIBUTION
from anp_runtime.database import Connection, Queries, create_pool

sql = Queries(__file__, "reader.sql")

CREDIT = f'"attribution":{json.dumps(ATTRIBUTION)}'
RELEASE = metadata.version("anp-ingest")
# The operator's role may only read. The service's own could write to its schema.
READ_ONLY = {"role": "anp_operator", "default_transaction_read_only": "on", "timezone": "UTC"}
# Planning takes longer than running, so a connection plans each query once. A plan that was made while the tables
# were small has to serve when they are large, so it keeps to the indexes.
PLANNED_ONCE = {
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "max_parallel_workers_per_gather": "0",
}


class Connections:
    """Short reads share a pool. Downloads take turns at a few other connections, so they cannot starve it."""

    def __init__(self, url: str, settings: ApiSettings) -> None:
        self.settings, self._url = settings, url
        self._pool = create_pool(
            url,
            settings.api_connections,
            statement_timeout=f"{settings.api_statement_seconds:f}s",
            **READ_ONLY | PLANNED_ONCE,
        )
        self._turns = asyncio.Semaphore(settings.api_downloads)

    async def short(self) -> AbstractAsyncContextManager[Connection]:
        return (await self._pool).acquire(timeout=self.settings.api_statement_seconds)

    @asynccontextmanager
    async def long(self) -> AsyncIterator[Connection]:
        try:
            await asyncio.wait_for(self._turns.acquire(), 2)
        except TimeoutError:
            raise HTTPException(
                429, "Too many exports and diffs are running. Try again shortly.", RETRY
            ) from None
        try:
            limit = {"statement_timeout": f"{self.settings.api_download_seconds:f}s"}
            db = await asyncpg.connect(self._url, timeout=10, server_settings=READ_ONLY | limit)
            try:
                yield db
            finally:
                db.terminate()
        finally:
            self._turns.release()


def connections(request: Request) -> Connections:
    found: Connections = request.app.state.connections
    return found


@cache
def _as_json(query: str) -> str:
    return sql.as_json.replace("{query}", query.strip().removesuffix(";"))


class Version(NamedTuple):
    """The newest change that an answer was read at."""

    change_no: int
    stamp: str

    @property
    def headers(self) -> dict[str, str]:
        return {"ETag": f'"{self.stamp}-{RELEASE}"', "Cache-Control": "no-cache"}


class NotModified(Exception):
    """Nothing has changed since the answer that the client holds. Its argument is that version."""


async def not_modified(_request: Request, error: Exception) -> Response:
    return Response(status_code=304, headers=error.args[0].headers)


def listing(version: Version, cursor: Cursor, limit: int, items: list[str], **sort_keys: Any) -> Response:
    """An item beyond the limit means that there is a next page. `sort_keys` are those that an item does not show."""
    at = min(cursor.at, version.change_no)
    following = cursor.after(json.loads(items[limit - 1]) | sort_keys, at) if items[limit:] else None
    body = f'{{"items":[{",".join(items[:limit])}],"next_cursor":{json.dumps(following)},"change_no":{at},{CREDIT}}}'
    return Response(body, 200, version.headers, "application/json")


@dataclass
class Reader:
    db: Connection

    async def _items(self, query: str, *arguments: object) -> tuple[Version, list[str]]:
        [(change_no, stamp, items)] = await self.db.fetch(_as_json(query), *arguments)
        return Version(change_no, stamp), items

    async def version(self) -> Version:
        return (await self._items(sql.nothing))[0]

    async def require(self, missing: str, query: str, *arguments: object) -> Any:
        """The one value of a query, or else a 404."""
        if (value := await self.db.fetchval(query, *arguments)) is None:
            raise HTTPException(404, missing)
        return value

    async def one(self, missing: str, query: str, *arguments: object) -> Response:
        version, items = await self._items(query, *arguments)
        if not items:
            raise HTTPException(404, missing)
        return Response(f"{items[0][:-1]},{CREDIT}}}", 200, version.headers, "application/json")

    async def page(self, cursor: Cursor, limit: int, query: str, *arguments: object) -> Response:
        """The query's last parameter is its limit."""
        version, items = await self._items(query, *arguments, limit + 1)
        return listing(version, cursor, limit, items)


@asynccontextmanager
async def reading(request: Request, *, long: bool = False) -> AsyncIterator[Reader]:
    async with connections(request).long() if long else await connections(request).short() as db:
        read, held = Reader(db), request.headers.get("if-none-match")
        if held and (version := await read.version()).headers["ETag"] in held:
            raise NotModified(version)
        yield read
