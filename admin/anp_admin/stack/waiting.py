"""Waits for the programs of a local stack."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from anp_admin.stack.home import Home
from anp_admin.stack.supervision import Supervisor
from anp_contracts.errors import AnpError
from anp_runtime.database import CONNECTION_ERRORS

PATIENCE_SECONDS = 180


async def await_programs(
    home: Home, names: list[str], ready: Callable[[dict[str, int]], Awaitable[bool]]
) -> None:
    """Wait until `ready`, and fail with a program's last words as soon as it has died."""
    deadline, first = time.monotonic() + PATIENCE_SECONDS, dict[str, int]()
    while True:
        if (states := Supervisor(home).programs()) is None:
            raise AnpError(f"The supervisor stopped. See {home.log('supervisor')}.")
        running = {name: each["pid"] for name, each in states.items()}
        failing = {name for name, each in states.items() if each["statename"] in ("BACKOFF", "FATAL")}
        for name in names:
            pid = running.get(name, 0)
            if name in failing or ((pid or name in first) and first.setdefault(name, pid) != pid):
                last = "\n".join(home.log(name).read_text(errors="replace").strip().splitlines()[-8:])
                raise AnpError(f"{name} stopped while starting. The end of {home.log(name)}:\n{last}")
        try:
            if await ready({name: running.get(name, 0) for name in names}):
                return
        except CONNECTION_ERRORS:
            pass
        if time.monotonic() > deadline:
            raise AnpError(f"Not ready after {PATIENCE_SECONDS} s. See the logs in {home.folder / 'logs'}.")
        await asyncio.sleep(0.1)
