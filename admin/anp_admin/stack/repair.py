"""Gets the home's own RabbitMQ working. A full disk can leave it running but useless, or unable to start again."""

import asyncio
import shutil
import sys

from anp_admin.stack import rabbitmq
from anp_admin.stack.home import Home
from anp_admin.stack.supervision import Supervisor
from anp_admin.stack.waiting import await_programs
from anp_contracts.errors import AnpError
from anp_runtime import topology

PROBE_SECONDS = 20
LEAST_FREE_BYTES = 64 * 2**20
"""RabbitMQ takes no message with under 50 MB free, which is no sign of damage."""


class BrokerFault(AnpError):
    """The rest of the stack can go on, and the watchdog keeps trying."""


def has_room(home: Home) -> bool:
    return shutil.disk_usage(home.folder).free >= LEAST_FREE_BYTES


async def _works(home: Home) -> bool:
    async def listens(_pids: object) -> bool:
        _, writer = await asyncio.open_connection("127.0.0.1", home.ports["rabbitmq"])
        writer.close()
        return True

    try:
        await await_programs(home, ["epmd", "rabbitmq"], listens)
        async with asyncio.timeout(PROBE_SECONDS + 10):
            await topology.declare(rabbitmq.admin_url(home))
        unblocked = await topology.probe(rabbitmq.admin_url(home), PROBE_SECONDS)
    except (AnpError, *topology.BROKER_ERRORS):
        return False
    if not unblocked:
        raise BrokerFault(
            f"The broker takes no messages for lack of memory or disk. See {home.log('rabbitmq')}."
        )
    return True


async def revive_broker(home: Home, restart: bool = False) -> bool:
    """Returns once every queue takes messages. It restarts the broker if it must, and last of all empties it.

    The services then find in the database what it had held for them. The caller holds the home's lock.
    With `restart`, it is restarted even if it takes messages. The answer says whether it was.
    """
    supervisor, data, aside = Supervisor(home), rabbitmq.data_folder(home), home.damaged_broker_data
    for remedy in ("restart", "empty", None):
        if has_room(home) and await _works(home) and not (restart and remedy == "restart"):
            return remedy != "restart"
        if not has_room(home):
            raise BrokerFault(f"The disk of {home.folder} is full. Free some room, and the broker goes on.")
        if remedy is None:
            break
        supervisor.halt(["rabbitmq"], kill=True)
        if remedy == "empty" and data.exists():
            shutil.rmtree(aside, ignore_errors=True)
            data.rename(aside)
            print(f"The broker's data is damaged, and was moved to {aside}.", file=sys.stderr)
        else:
            print("The broker does not work, and is restarted.", file=sys.stderr)
        supervisor.resume()
    raise BrokerFault(f"The broker does not work, even with no data. See {home.log('rabbitmq')}.")
