"""RabbitMQ 4.2.6 and 4.3.0 want the `configure` right for a passive declare. conda-forge has neither to test on."""

import re
from collections import defaultdict

import aiormq
import pytest

from anp_admin import accounts
from anp_runtime import topology
from anp_runtime.broker import Broker, Envelope


@pytest.fixture
def declared(monkeypatch):
    """The name of every queue and exchange that this process declares."""
    names = set()
    for kind in ("queue", "exchange"):
        real = getattr(aiormq.Channel, f"{kind}_declare")

        def noting(channel, *args, real=real, kind=kind, **options):
            names.add(args[0] if args else options[kind])
            return real(channel, *args, **options)

        monkeypatch.setattr(aiormq.Channel, f"{kind}_declare", noting)
    return names


async def test_a_service_declares_only_what_a_strict_broker_lets_it_configure(stack, declared):
    async def ignore(_envelope):
        pass

    broker = Broker(stack.broker_url("publisher"), "publisher")
    for queue in (topology.work_queue, topology.dead_queue):
        broker.consume(queue("publisher"), 1, ignore)
    await broker.start()
    try:
        await broker.inspect(topology.work_queue("publisher"))
        await broker.publish(topology.EXCHANGE, Envelope("revision.held", {}, b"{}"))
    finally:
        await broker.stop()

    for version in accounts.STRICT_BROKERS:
        definitions = accounts.broker_definitions("amqp://mq/", defaultdict(str), version=version)
        [pattern] = [
            each["configure"] for each in definitions["permissions"] if each["user"] == "anp_publisher"
        ]
        # FastStream declares RabbitMQ's reply address, which is no queue and needs no right.
        assert {name for name in declared if not re.search(pattern, name)} == {"amq.rabbitmq.reply-to"}
