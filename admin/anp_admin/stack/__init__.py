"""The local stack: PostgreSQL, RabbitMQ and the services, as supervised processes in one home folder.

`anp_admin.stack.lifecycle` starts and stops it.
"""

from pathlib import Path

from anp_admin.stack.home import Home
from anp_admin.stack.supervision import Supervisor
from anp_contracts.vocabulary import SERVICES


def pids(home: Path) -> dict[str, list[int]] | None:
    """Each service's process IDs, or None if this home has no running local stack."""
    running = Supervisor(Home.load(home)).running()
    if running is None:
        return None
    return {
        service: [pid for name, pid in running.items() if name.rpartition("-")[0] == service]
        for service in SERVICES
    }
