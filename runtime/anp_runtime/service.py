"""A service: its handlers and jobs, and the process that runs them.

service = Service("resolver")

@service.on(RowsParsed)
async def resolve(event: RowsParsed, work: Work) -> None:
    async with work.commit() as tx:
        tx.emit(RowsResolved(...))
"""

import asyncio
import gc
import signal
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

import uvicorn
from starlette.applications import Starlette
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from anp_contracts.messages.base import Message
from anp_contracts.messages.dead_letters import DiscardDeadLetters, ReplayDeadLetters
from anp_contracts.vocabulary import WORKERS
from anp_runtime import dead_letters, outbox, retention, scratch, telemetry
from anp_runtime.blobs import Blobs
from anp_runtime.broker import Broker
from anp_runtime.database import create_pool
from anp_runtime.delivery import Deliveries, Handler
from anp_runtime.health import HEARTBEAT_SECONDS, PROBE_SECONDS, Health
from anp_runtime.jobs import Job, Step
from anp_runtime.listening import Address
from anp_runtime.resending import LOOK_SECONDS, Resender
from anp_runtime.settings import ServiceSettings
from anp_runtime.topology import dead_queue, work_queue
from anp_runtime.work import Context, Work

M = TypeVar("M", bound=Message)


def _shut_down(working: asyncio.Task[None]) -> None:
    """The work never ends by itself. If it does, a new process is better than one that only looks alive."""
    telemetry.log.error(
        "the service's work ended", exc_info=None if working.cancelled() else working.exception()
    )
    signal.raise_signal(signal.SIGTERM)


class Web(NamedTuple):
    private: ASGIApp
    """Served beside the health routes."""
    public: ASGIApp
    """All that the public address serves."""


@dataclass
class Service:
    name: str
    prefetch: int = 1
    """How many messages one replica handles at once."""
    pool_size: int = 5
    web: Callable[[Context], Web] | None = None
    public_address: Address | None = None
    resources: list[Callable[[Context], AbstractAsyncContextManager[object]]] = field(default_factory=list)
    """Entered before the first message, and left after the last."""
    handlers: dict[type[Message], Handler] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)

    def on(self, kind: type[M]) -> Callable[[Callable[[M, Work], Awaitable[None]]], Handler]:
        def register(handler: Callable[[M, Work], Awaitable[None]]) -> Handler:
            self.handlers[kind] = handler
            return handler

        return register

    def job(self, every: float, after: float = 0) -> Callable[[Step], Job]:
        """Every replica runs every job, so a job that must run once takes a lock."""

        def register(step: Step) -> Job:
            self.jobs.append(Job(step, every, after))
            return self.jobs[-1]

        return register

    def run(self) -> None:
        """Serve until SIGTERM or SIGINT. Outages are waited out, at start too."""
        settings = ServiceSettings()
        listeners = [Address(settings.http_host, settings.http_port, "ANP_HTTP_PORT").listen()]
        if public := self.public_address:
            listeners.append(public.listen())
        host = socket.gethostname() if settings.http_host == "0.0.0.0" else settings.http_host
        url = f"http://{host}:{listeners[0].getsockname()[1]}"
        app = Starlette(lifespan=partial(self._running, settings, url))

        async def by_port(scope: Scope, receive: Receive, send: Send) -> None:
            # `server` is the socket's own address, which no header can change.
            is_public = public and scope["type"] != "lifespan" and scope["server"][1] == public.port
            await (app.state.public if is_public else app)(scope, receive, send)

        async def noting_the_peer(scope: Any, receive: Any, send: Any) -> None:
            # `client` becomes the address in a proxy's X-Forwarded-For. `peer` stays the one that connected.
            await forwarding(scope | {"peer": scope.get("client")}, receive, send)

        config = uvicorn.Config(
            noting_the_peer,
            proxy_headers=False,
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="on",
            timeout_graceful_shutdown=5,
        )
        forwarding = ProxyHeadersMiddleware(by_port, config.forwarded_allow_ips)  # type: ignore[arg-type]
        gc.freeze()  # The collector need not walk the libraries again during each large batch.
        uvicorn.Server(config).run(listeners)

    @asynccontextmanager
    async def _running(self, settings: ServiceSettings, url: str, app: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.callback(telemetry.configure(self.name, settings.log_level).shutdown)
            if self.name in WORKERS:  # The API writes no files, and so starts even on a full disk.
                stack.enter_context(scratch.own_folder())
            pool = await create_pool(settings.database_url, self.pool_size)
            stack.callback(pool.terminate)
            broker = Broker(settings.broker_url, self.name) if self.name in WORKERS else None

            async def relay_outbox(context: Context) -> bool:
                has_room = not context.disk().is_low
                return broker is not None and await outbox.relay(context.service, pool, broker, has_room)

            # Each commit wakes the relay. The timer only finds what a replica that died left behind.
            relay = Job(relay_outbox, every=2)
            context = Context(self.name, settings, pool, Blobs(settings.blob_url), relay.wake)
            in_hand: list[UUID] = []
            health = Health(context, broker, url, in_hand)
            app.router.routes.extend(health.routes())
            if self.web:
                app.router.default, app.state.public = self.web(context)
            for resource in self.resources:
                await stack.enter_async_context(resource(context))

            async def work() -> None:
                # It reports even while it cannot consume, which is how `anp status` knows why.
                heartbeat = Job(health.heartbeat, HEARTBEAT_SECONDS)
                jobs = [Job(retention.forget_old_messages, 3600), Job(retention.sweep_files, 600), *self.jobs]
                async with asyncio.TaskGroup() as running:
                    running.create_task(heartbeat.run(context))
                    if broker:
                        await self._consume(context, broker, in_hand)
                        heartbeat.wake()
                        resend = Job(Resender(health).resend_lost, LOOK_SECONDS)
                        jobs += [relay, Job(health.probe_broker, PROBE_SECONDS), resend]
                    telemetry.log.info("started", url=url)
                    for job in jobs:
                        running.create_task(job.run(context))

            working = asyncio.create_task(work())
            working.add_done_callback(_shut_down)
            yield
            working.remove_done_callback(_shut_down)
            with suppress(Exception):
                if broker:
                    async with asyncio.timeout(25):
                        await broker.stop()
            working.cancel()
            await asyncio.wait([working], timeout=2)
            with suppress(Exception):
                await health.sign_off()

    async def _consume(self, context: Context, broker: Broker, in_hand: list[UUID]) -> None:
        handlers = dict.fromkeys((ReplayDeadLetters, DiscardDeadLetters), dead_letters.decide) | self.handlers
        broker.consume(
            work_queue(self.name), self.prefetch, Deliveries(context, broker, handlers, in_hand).receive
        )
        broker.consume(dead_queue(self.name), 1, partial(dead_letters.park, context))
        while True:
            try:
                return await broker.start()
            except Exception as error:
                cause = telemetry.describe(error)
                advice = (
                    "the broker refuses this account; run `anp migrate` again, as after a new release of RabbitMQ"
                    if "ACCESS_REFUSED" in cause
                    else "has `anp migrate` run?"
                )
                telemetry.log.warning(f"cannot consume yet; {advice} ({cause})")
                with suppress(Exception):
                    await broker.stop()
                await asyncio.sleep(1)
