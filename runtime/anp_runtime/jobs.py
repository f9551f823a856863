"""Background work that repeats, and that can be woken early."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from anp_runtime.database import CONNECTION_ERRORS
from anp_runtime.telemetry import describe, log
from anp_runtime.work import Context

Step = Callable[[Context], Awaitable[bool | None]]
"""One round of a job. It returns true to go again at once."""


@dataclass
class Job:
    step: Step
    every: float
    after: float = 0
    """Seconds before the first round."""
    _woken: asyncio.Event = field(default_factory=asyncio.Event)

    def wake(self) -> None:
        self._woken.set()

    async def run(self, context: Context) -> None:
        """Runs once, then on each wake and after each `every` seconds of rest. No fault ends it."""
        failures = 0
        await asyncio.sleep(self.after)
        while True:
            self._woken.clear()
            try:
                if await self.step(context):
                    continue
                failures = 0
            except Exception as error:
                failures += 1
                detail = None if isinstance(error, CONNECTION_ERRORS) else error
                log.warning(f"{self.step.__name__} failed: {describe(error)}", exc_info=detail)
            with suppress(TimeoutError):
                async with asyncio.timeout(
                    min(self.every, 2 ** min(failures - 1, 8)) if failures else self.every
                ):
                    await self._woken.wait()
