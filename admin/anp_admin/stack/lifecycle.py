"""Starting, changing and stopping a local stack. These functions block: call them outside an event loop.

home = start(folder, {"ANP_OFFLINE": "1"}, replicas={"geocoder": 0})
...
stop(folder)
"""

import asyncio
import sys
from collections.abc import Mapping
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
        return await repair.revive_broker(home)
    url = environment.broker_url(home)
    if api := home.external.get("broker_api"):
        passwords = {account: home.password(account) for account in accounts.BROKER_ACCOUNTS}
        await accounts.create_on_broker(api, url, passwords)
    return await topology.declare(url)


async def _await_services(home: Home) -> None:
    db = await connect(environment.database_url(home, "operator"))

    async def healthy(pids: dict[str, int]) -> bool:
        return set(pids.values()) <= {
            row["pid"] for row in await db.fetch("TABLE ops.replicas") if row["healthy"]
        }

    try:
        await await_programs(home, list(_services(home)), healthy)
    finally:
        await db.close()


def _run_services(home: Home) -> None:
    supervisor = Supervisor(home)
    ports.choose(home, serving="api-1" in (supervisor.running() or {}))
    watchdog = Program([sys.executable, "-m", "anp_admin.stack.watchdog", str(home.folder)], str(home.folder))
    programs = _servers(home) | _services(home) | {"watchdog-1": watchdog}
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
        home = Home.load(folder)
        was_ready, supervisor = home.was_ready, Supervisor(home)
        before = Home.load(folder)
        _adopt_stores(home, external or {}, settings.get("ANP_BLOB_URL"))
        home.replicas = dict(replicas or {})
        home.settings = {service: environment.settings_for(service, settings) for service in SERVICES}
        for account in accounts.ACCOUNTS:
            home.password(account)
        # An interrupted `anp down` leaves a supervisor without its servers.
        programs = supervisor.programs()
        cold = programs is None or not programs.keys() >= _servers(home).keys() or supervisor.was_moved()
        try:
            if cold:
                supervisor.start()
                _start_servers(home)
            else:
                supervisor.resume()
            asyncio.run(_prepare_database(home))
            # The services load while the broker does, and readers are served even if it fails.
            if was_ready:
                _run_services(home)
            asyncio.run(_prepare_broker(home))
            if not was_ready:
                if preferred_port:
                    home.ports["api"] = preferred_port
                _run_services(home)
            asyncio.run(_await_services(home))
        except BaseException as error:
            if was_ready and isinstance(error, repair.BrokerFault):
                raise
            if cold:
                supervisor.stop()
                # A mistyped URL must not outlive its error.
                home.external, home.blob_url = before.external, before.blob_url
                home.save()
            elif was_ready and Home.load(folder).settings != before.settings:
                home.release_ports()
                _run_services(home := before)
            raise
        finally:
            home.release_ports()
        return home


def change(
    folder: Path,
    *,
    replicas: Mapping[str, int] | None = None,
    settings: Mapping[str, Mapping[str, str]] | None = None,
) -> Home:
    """Give some services of a running stack other replica counts or settings, and leave the rest alone."""
    if Supervisor(Home.load(folder)).running() is None:
        raise AnpError(f"No local stack runs in {folder}. Run `anp up` first.")
    with exclusive(folder / "stack.lock"):
        home = Home.load(folder)
        home.replicas |= replicas or {}
        home.settings |= {service: dict(each) for service, each in (settings or {}).items()}
        try:
            Supervisor(home).resume()
            _run_services(home)
            asyncio.run(_await_services(home))
        finally:
            home.release_ports()
        return home


def stop(folder: Path) -> bool:
    """End every process of a home, keep its data, and say if anything ran."""
    if not (folder / STATE_FILE).exists():
        return False
    with exclusive(folder / "stack.lock"):
        return Supervisor(Home.load(folder)).stop()
