"""A replica's health: over HTTP for probes, and in the database for `anp status` and the console."""

import asyncio
import os
import socket
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from anp_runtime import metrics
from anp_runtime.broker import Broker
from anp_runtime.database import Queries
from anp_runtime.topology import work_queue
from anp_runtime.work import Context

sql = Queries(__file__)

HEARTBEAT_SECONDS = 2


@dataclass
class Health:
    context: Context
    broker: Broker | None
    url: str
    replica_id: UUID = field(default_factory=uuid4)
    checks: dict[str, bool] = field(default_factory=lambda: {"database": False})

    async def heartbeat(self, context: Context) -> None:
        service, depth = context.service, None
        if self.broker:
            try:
                async with asyncio.timeout(3):
                    depth, consumers = await self.broker.inspect(work_queue(service))
                metrics.QUEUE_DEPTH.labels(service).set(depth)
            except Exception:
                consumers = 0
            self.checks["consumer"] = consumers > 0
        try:
            [row] = await context.pool.fetch(
                sql.heartbeat,
                self.replica_id,
                service,
                socket.gethostname(),
                os.getpid(),
                self.url,
                self.checks.get("consumer", True),
                depth,
                timeout=5,
            )
            self.checks["database"] = True
        except Exception:
            self.checks["database"] = False
            raise
        finally:
            metrics.READY.labels(service).set(all(self.checks.values()))
        metrics.DEAD_LETTERS.labels(service).set(row["dead_letters"])
        metrics.OUTBOX_LAG.labels(service).set(row["outbox_lag"])

    async def sign_off(self) -> None:
        await self.context.pool.execute(sql.sign_off, self.replica_id, timeout=2)

    def routes(self) -> list[Route]:
        async def alive(_request: Request) -> Response:
            return JSONResponse({"alive": True})

        async def ready(_request: Request) -> Response:
            return JSONResponse(self.checks, 200 if all(self.checks.values()) else 503)

        async def exported(_request: Request) -> Response:
            return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

        return [Route("/healthz", alive), Route("/readyz", ready), Route("/metrics", exported)]
