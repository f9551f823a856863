"""Starting, changing and stopping a local stack. These functions block: call them outside an event loop.

home = start(folder, {"ANP_OFFLINE": "1"}, replicas={"geocoder": 0})
...
stop(folder)
"""

import asyncio
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from anp_admin import accounts
from anp_admin.migrate import migrate
from anp_admin.stack import environment, ports, postgres, rabbitmq, repair
from anp_admin.stack.home import STATE_FILE, Home, exclusive
from anp_admin.stack.supervision import Program, Supervisor
from anp_admin.stack.waiting import await_programs
from anp_contracts.errors import AnpError
from anp_contracts.vocabulary import SERVICES
from anp_runtime import topology
from anp_runtime.database import connect

WATCHDOG = "watchdog-1"


def _servers(home: Home) -> dict[str, Program]:
    database = {} if "database" in home.external else {"postgres": postgres.program(home)}
    return database | ({} if "broker" in home.external else rabbitmq.programs(home))


def _services(home: Home) -> dict[str, Program]:
    return {
        f"{service}-{replica}": Program(
            [sys.executable, "-m", "anp_cli", "run", service],
            str(home.folder),
            environment.service_env(home, service, replica),
        )
        for service in SERVICES
        for replica in range(1, home.replicas.get(service, 1) + 1)
    }


async def _prepare_database(home: Home) -> None:
    url = environment.database_url(home)

    async def answers(_pids: object) -> bool:
        await (await connect(url)).close()
        return True

    if "database" not in home.external:
        await await_programs(home, ["postgres"], answers)
    await migrate(url, {account: home.password(account) for account in accounts.ACCOUNTS})


async def _prepare_broker(home: Home) -> None:
    if "broker" not in home.external:
        await repair.revive_broker(home)
        return
    url = environment.broker_url(home)
    if api := home.external.get("broker_api"):
        passwords = {account: home.password(account) for account in accounts.BROKER_ACCOUNTS}
        await accounts.create_on_broker(api, url, passwords)
    await topology.declare(url)


async def _await_services(home: Home, consuming: bool = True) -> None:
    db = await connect(environment.database_url(home, "operator"))

    async def healthy(pids: dict[str, int]) -> bool:
        return set(pids.values()) <= {
            row["pid"] for row in await db.fetch("TABLE ops.replicas") if row["healthy"] or not consuming
        }

    try:
        await await_programs(home, list(_services(home)), healthy)
    finally:
        await db.close()


def _run_services(home: Home) -> None:
    supervisor = Supervisor(home)
    ports.choose(home, serving="api-1" in (supervisor.running() or {}))
    watchdog = Program([sys.executable, "-m", "anp_admin.stack.watchdog", str(home.folder)], str(home.folder))
    programs = _servers(home) | _services(home) | {WATCHDOG: watchdog}
    environment.write_operator_file(home)
    home.save()
    supervisor.apply(programs)


def _start_servers(home: Home) -> None:
    for name in ("postgres", *rabbitmq.PORTS):
        home.reserve_port(name)
    if "database" not in home.external:
        home.password("postgres")
        home.save()
        postgres.initialise(home)
    programs = _servers(home)
    home.save()
    Supervisor(home).apply(programs)


def _adopt_stores(home: Home, external: Mapping[str, str], blob_url: str | None) -> None:
    if blob_url:
        home.blob_url = blob_url
    if "database" in external and "database" not in home.external and home.was_ready:
        raise AnpError(
            f"{home.folder} has a database of its own, and another was named. To use that one, set ANP_HOME to "
            "a new folder. If not, unset ANP_DATABASE_URL and ANP_ADMIN_DATABASE_URL."
        )
    if not home.external.items() >= external.items():
        Supervisor(home).stop()
        home.external = {**home.external, **external}


def is_up(home: Home) -> bool:
    """False too for what an interrupted `anp down` leaves, and for a stack that runs under the home's old name."""
    supervisor = Supervisor(home)
    return WATCHDOG in (supervisor.programs() or {}) and not supervisor.was_moved()


@contextmanager
def _reverting(home: Home) -> Iterator[None]:
    """If running services cannot work with their new settings, they get the old ones back."""
    before = Home.load(home.folder)
    try:
        Supervisor(home).resume()
        yield
    except BaseException as error:
        if not isinstance(error, repair.BrokerFault) and Home.load(home.folder).settings != before.settings:
            home.release_ports()
            home.settings, home.blob_url = before.settings, before.blob_url
            _run_services(home)
        raise
    finally:
        home.release_ports()


@contextmanager
def _all_or_nothing(home: Home, before: Home) -> Iterator[None]:
    """Starts the servers, and stops everything if the block fails. Readers are still served if only the broker does."""
    try:
        Supervisor(home).start()
        _start_servers(home)
        yield
    except BaseException as error:
        if not (before.was_ready and isinstance(error, repair.BrokerFault)):
            Supervisor(home).stop()
            # A mistyped URL must not outlive its error.
            home.external, home.blob_url = before.external, before.blob_url
            home.save()
        raise
    finally:
        home.release_ports()


def start(
    folder: Path,
    settings: Mapping[str, str],
    *,
    replicas: Mapping[str, int] | None = None,
    external: Mapping[str, str] | None = None,
    preferred_port: int | None = None,
) -> Home:
    """Bring a home to this state, whether or not it runs already, and return when it is ready.

    The services get `settings` and none of this process's own.
    A service that `replicas` leaves out runs once.
    """
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with exclusive(folder / "stack.lock"):
        home, before = Home.load(folder), Home.load(folder)
        _adopt_stores(home, external or {}, settings.get("ANP_BLOB_URL"))
        home.replicas = dict(replicas or {})
        home.settings = {service: environment.settings_for(service, settings) for service in SERVICES}
        for account in accounts.ACCOUNTS:
            home.password(account)
        with _reverting(home) if is_up(home) else _all_or_nothing(home, before):
            asyncio.run(_prepare_database(home))
            # Where the queues exist already, the services load while the broker does.
            if before.was_ready:
                _run_services(home)
            asyncio.run(_prepare_broker(home))
            if not before.was_ready:
                if preferred_port:
                    home.ports["api"] = preferred_port
                _run_services(home)
            asyncio.run(_await_services(home))
        return home


def change(
    folder: Path,
    *,
    replicas: Mapping[str, int] | None = None,
    settings: Mapping[str, Mapping[str, str]] | None = None,
    consuming: bool = True,
) -> Home:
    """Give some services of a running stack other replica counts or settings, and leave the rest alone.

    It returns once they have started, and unless `consuming` is false, once they also have their queues.
    """
    if not is_up(Home.load(folder)):
        raise AnpError(f"No local stack runs in {folder}. Run `anp up` first.")
    with exclusive(folder / "stack.lock"):
        home = Home.load(folder)
        with _reverting(home):
            home.replicas |= replicas or {}
            home.settings |= {service: dict(each) for service, each in (settings or {}).items()}
            home.blob_url = (settings or {}).get("api", {}).get("ANP_BLOB_URL", home.blob_url)
            _run_services(home)
            asyncio.run(_await_services(home, consuming))
        return home


def stop(folder: Path) -> bool:
    """End every process of a home, keep its data, and say if anything ran."""
    if not (folder / STATE_FILE).exists():
        return False
    with exclusive(folder / "stack.lock"):
        return Supervisor(Home.load(folder)).stop()
