"""A process of every local stack, for the faults that restarting a dead program does not mend."""

import asyncio
import sys
import time
from contextlib import suppress
from pathlib import Path

from anp_admin.stack import environment, repair
from anp_admin.stack.home import Home, exclusive
from anp_admin.stack.supervision import Supervisor
from anp_contracts.errors import AnpError
from anp_contracts.messages.base import now
from anp_runtime.database import CONNECTION_ERRORS, connect

LOOK_SECONDS = 5
PATIENCE_SECONDS = 40
"""A broker that has just started can drop a request to consume, and the replica then waits for ever."""
SUSPICION = """
SELECT bool_or(NOT healthy OR consumers < (SELECT count(*) FROM ops.replicas WHERE service = r.service) OR service IN (
    SELECT service FROM ops.outbox WHERE due_at IS NULL AND created_at < now() - interval '20 seconds'
)) FROM ops.replicas AS r
"""


async def _services_have_trouble(home: Home) -> bool:
    with suppress(*CONNECTION_ERRORS):
        db = await connect(environment.database_url(home, "operator"))
        try:
            return bool(await db.fetchval(SUSPICION, timeout=5))
        finally:
            db.terminate()
    return False


def _look_after_broker(folder: Path, restart: bool) -> bool:
    """Says whether the services had trouble that was left as it is, since the broker seems to work."""
    home = Home.load(folder)
    if (
        "broker" in home.external
        or not repair.has_room(home)
        or not asyncio.run(_services_have_trouble(home))
    ):
        return False
    # Whoever has the lock is starting or stopping the stack.
    with suppress(BlockingIOError), exclusive(folder / "stack.lock", wait=False):
        return not asyncio.run(repair.revive_broker(home, restart))
    return False


def watch(folder: Path) -> None:
    """The programs know the home by its path. If it goes from there, they must stop or write beside it."""
    supervisor = Supervisor(Home.load(folder))
    looked = well_at = time.monotonic()
    while folder.exists() and folder.samefile("."):
        if time.monotonic() > looked + LOOK_SECONDS:
            try:
                if not _look_after_broker(folder, restart=time.monotonic() > well_at + PATIENCE_SECONDS):
                    well_at = time.monotonic()
            except AnpError as error:
                well_at = time.monotonic()
                print(f"{now():%Y-%m-%d %H:%M:%S} UTC: {error}", file=sys.stderr)
            looked = time.monotonic()
        time.sleep(0.2)
    print(f"The home has left {folder}, so the stack stops. Start it where it is now.", file=sys.stderr)
    supervisor.rpc.shutdown()
    time.sleep(60)


if __name__ == "__main__":
    watch(Path(sys.argv[1]))
