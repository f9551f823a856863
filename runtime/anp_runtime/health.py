"""A replica's health: over HTTP for probes, and in the database for `anp status` and the console."""

import asyncio
import math
import os
import socket
import time
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from anp_runtime import metrics
from anp_runtime.broker import Broker
from anp_runtime.database import Queries
from anp_runtime.topology import dead_queue, work_queue
from anp_runtime.work import Context

sql = Queries(__file__)

HEARTBEAT_SECONDS = 2
PROBE_SECONDS = 5
ANSWER_SECONDS = 3


@dataclass
class Health:
    context: Context
    broker: Broker | None
    url: str
    in_hand: list[UUID]
    """The messages that this replica is working on."""
    replica_id: UUID = field(default_factory=uuid4)
    checks: dict[str, bool] = field(default_factory=lambda: {"database": False})
    queue_depth: int | None = None
    _consumers: int | None = None
    _probing_since: float = math.inf

    @property
    def is_ready(self) -> bool:
        return all(self.checks.values())

    async def probe_broker(self, context: Context) -> None:
        """A broker that is short of disk or memory says so only to a client that publishes, by not answering."""
        if self.broker and self.checks.get("consumer"):
            self._probing_since = time.monotonic()
            try:
                await self.broker.probe(dead_queue(context.service))
            finally:
                self._probing_since = math.inf

    async def _ask_broker(self, broker: Broker, service: str) -> str:
        """`ok`, `blocked` or `down`."""
        state, depth, consumers = "down", None, 0
        if await broker.is_connected():
            state = "blocked"
            try:
                if self._probing_since > time.monotonic() - ANSWER_SECONDS:
                    async with asyncio.timeout(ANSWER_SECONDS):
                        depth, consumers = await broker.inspect(work_queue(service))
                        consumers = min(consumers, (await broker.inspect(dead_queue(service)))[1])
                    state = "ok"
                    metrics.QUEUE_DEPTH.labels(service).set(depth)
            except TimeoutError:
                pass
            except Exception:
                state = "down"
        self.queue_depth, self._consumers, self.checks["consumer"] = depth, consumers, consumers > 0
        metrics.BROKER_BLOCKED.labels(service).set(state == "blocked")
        return state

    async def heartbeat(self, context: Context) -> None:
        service, disk = context.service, context.disk()
        broker = await self._ask_broker(self.broker, service) if self.broker else None
        metrics.DISK_FREE.labels(service).set(disk.free_bytes)
        metrics.DISK_LOW.labels(service).set(disk.is_low)
        try:
            [row] = await context.pool.fetch(
                sql.heartbeat,
                self.replica_id,
                service,
                socket.gethostname(),
                os.getpid(),
                self.url,
                self.checks.get("consumer", True),
                self.queue_depth,
                self.in_hand,
                broker,
                *disk,
                self._consumers,
                timeout=5,
            )
            self.checks["database"] = True
        except Exception:
            self.checks["database"] = False
            raise
        finally:
            metrics.READY.labels(service).set(self.is_ready)
        metrics.DEAD_LETTERS.labels(service).set(row["dead_letters"])
        metrics.OUTBOX_LAG.labels(service).set(row["outbox_lag"])

    async def sign_off(self) -> None:
        await self.context.pool.execute(sql.sign_off, self.replica_id, timeout=2)

    def routes(self) -> list[Route]:
        async def alive(_request: Request) -> Response:
            return JSONResponse({"alive": True})

        async def ready(_request: Request) -> Response:
            return JSONResponse(self.checks, 200 if self.is_ready else 503)

        async def exported(_request: Request) -> Response:
            return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

        return [Route("/healthz", alive), Route("/readyz", ready), Route("/metrics", exported)]
