"""The faults. Each touches only processes, queues and folders of the stack that it is given."""

import asyncio
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import partial

import aio_pika
import asyncpg
import httpx
import psutil

from anp_admin.stack import rabbitmq
from anp_admin.stack.home import exclusive
from anp_admin.stack.supervision import Supervisor
from anp_contracts.messages.catalogue import MESSAGES
from anp_contracts.vocabulary import SERVICES, WORKERS
from anp_runtime.database import CONNECTION_ERRORS
from anp_runtime.topology import BROKER_ERRORS, EXCHANGE, dead_queue, work_queue
from tests.harness import wait_for

OUTAGES = (
    *CONNECTION_ERRORS,
    *BROKER_ERRORS,
    httpx.HTTPError,
    asyncpg.InternalClientError,
    psutil.NoSuchProcess,
)
BLOB_KINDS = ("sources", "batches")


def _running(stack, random, prefix):
    def pids():
        return [
            pid for name, pid in sorted(Supervisor(stack.home).running().items()) if name.startswith(prefix)
        ]

    return psutil.Process(random.choice(wait_for(pids)))


def _busy(stack, service):
    with suppress(*OUTAGES):
        for replica in stack.replicas(service):
            if stack.is_busy(replica):
                return psutil.Process(replica["pid"])
    return None


def kill_service(service, stack, random):
    """A replica with a message in hand, if one turns up soon. Says whether one did."""
    deadline = time.monotonic() + 0.5
    while not (busy := _busy(stack, service)) and time.monotonic() < deadline:
        time.sleep(0.05)
    (busy or _running(stack, random, service)).kill()
    return bool(busy)


def kill_rabbitmq(stack, random):
    _running(stack, random, "rabbitmq").kill()


def restart_rabbitmq(stack, random):
    _running(stack, random, "rabbitmq").terminate()


def stop_postgres_hard(stack, random):
    """Either way it writes no checkpoint, and must recover from its log."""
    server = _running(stack, random, "postgres")
    if random.random() < 0.5:
        server.send_signal(signal.SIGQUIT)
        return
    for process in (server, *server.children()):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _point(stack, kind, target):
    link = stack.folder / "link"
    link.symlink_to(target)
    link.replace(stack.folder / "blobs" / kind)


def prepare_blob_store(stack):
    """Permissions do not stop root, so each kind is a link that can be turned to a plain file."""
    for kind in BLOB_KINDS:
        (stack.folder / kind).mkdir()
        _point(stack, kind, stack.folder / kind)


def fail_blob_store(stack, random):
    for kind in BLOB_KINDS:
        _point(stack, kind, stack.folder / "stack.lock")
    time.sleep(random.uniform(0.3, 1.5))
    for kind in BLOB_KINDS:
        _point(stack, kind, stack.folder / kind)


@contextmanager
def own_disk(folder):
    """A small disk to fill. Gives false where this user may not mount one."""
    as_root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    options = f"size=2g,mode=0700,uid={os.geteuid()}"
    try:
        subprocess.run([*as_root, "mount", "-t", "tmpfs", "-o", options, "anp", folder], check=True)
    except (OSError, subprocess.CalledProcessError):
        yield False
        return
    try:
        yield True
    finally:
        subprocess.run([*as_root, "umount", "--lazy", folder], check=True)


def fill_disk(stack, random):
    """To the last byte, and again whenever a server frees some."""
    disk = stack.folder.parent
    assert disk.is_mount(), "this is not the suite's own disk"
    until = time.monotonic() + random.uniform(2, 25)
    with tempfile.TemporaryFile(dir=disk, buffering=0) as filler:
        while time.monotonic() < until:
            for size in (2**24, 2**12):
                with suppress(OSError):
                    while filler.write(bytes(size)):
                        pass
            time.sleep(0.02)


def lose_broker(stack, random):
    """Its data is gone, or is there and makes no sense."""
    supervisor, data = Supervisor(stack.home), rabbitmq.data_folder(stack.home)
    with exclusive(stack.folder / "stack.lock"):
        supervisor.halt(["rabbitmq"], kill=True)
        if random.random() < 0.5:
            shutil.rmtree(data, ignore_errors=True)
        else:
            damage(data)
        supervisor.resume()


def damage(folder):
    for path in folder.rglob("*"):
        if path.is_file():
            path.write_bytes(b"damaged")


FAULTS = {
    **{f"kill {service}": partial(kill_service, service) for service in SERVICES},
    "kill rabbitmq": kill_rabbitmq,
    "restart rabbitmq": restart_rabbitmq,
    "stop postgres hard": stop_postgres_hard,
    "fail the blob store": fail_blob_store,
    "fill the disk": fill_disk,
    "lose the broker": lose_broker,
}


def plan(count, random, without=()):
    """Every kind of fault once, and then mostly those that the work recovers from quickly."""
    often = [f"kill {service}" for service in ("fetcher", "parser", "resolver", "publisher")]
    kinds = [name for name in FAULTS if name not in without]
    names = random.sample(kinds, len(kinds))
    names += random.choices([*kinds, *often, *often, "stop postgres hard", "fail the blob store"], k=count)
    return names[:count]


class Shuffler:
    """Takes the place of the services' bindings, and delivers every message twice, each time after a random delay."""

    def __init__(self, broker_url, random):
        self.url, self.random = broker_url, random
        self.in_hand = self.delivered = 0
        self.connection = None

    async def start(self):
        """Also for after the broker's data was lost, which gives the services their bindings back."""
        await self.stop()
        self.connection = await aio_pika.connect_robust(self.url, reconnect_interval=0.3)
        self.channel = await self.connection.channel()
        arguments = {"x-queue-type": "quorum", "x-delivery-limit": -1}
        self.queue = await self.channel.declare_queue("shuffler", durable=True, arguments=arguments)
        await self.queue.bind(EXCHANGE, "#")
        for topic, kind in MESSAGES.items():
            for service in kind.consumers:
                await (await self.channel.get_queue(work_queue(service), ensure=False)).unbind(
                    EXCHANGE, topic
                )
        await self.queue.consume(self._receive)

    async def stop(self):
        if self.connection:
            with suppress(*BROKER_ERRORS):
                await self.connection.close()

    async def _deliver(self, message, service):
        await asyncio.sleep(self.random.expovariate(3))
        headers = {key: value for key, value in message.headers.items() if not key.startswith("x-")}
        copy = aio_pika.Message(message.body, headers=headers, delivery_mode=aio_pika.DeliveryMode.PERSISTENT)
        exchange = await self.channel.get_exchange(work_queue(service), ensure=False)
        await exchange.publish(copy, message.routing_key)
        self.delivered += 1

    async def _receive(self, message):
        self.in_hand += 1
        try:
            with suppress(*BROKER_ERRORS):  # The broker has the message still.
                async with message.process(requeue=True):
                    consumers = MESSAGES[message.routing_key].consumers
                    await asyncio.gather(*(self._deliver(message, service) for service in 2 * consumers))
        finally:
            self.in_hand -= 1

    async def consumers(self):
        """The counts that the services' queues have. A replica that went deaf would hide behind its twin."""
        names = [name(service) for service in WORKERS for name in (work_queue, dead_queue)]
        async with await aio_pika.connect(self.url) as connection:
            channel = await connection.channel()
            queues = [await channel.get_queue(name) for name in names]
        return {queue.declaration_result.consumer_count for queue in queues}

    async def is_idle(self):
        return not (await self.queue.declare(timeout=5)).message_count and not self.in_hand
