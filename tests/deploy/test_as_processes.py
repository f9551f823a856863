"""The product on servers that it did not set up: an empty PostgreSQL, an empty RabbitMQ, and S3."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta

import httpx
import pytest
from obstore.exceptions import GenericError

from anp_admin import accounts
from anp_admin.migrate import migrate
from anp_admin.stack import lifecycle, postgres, rabbitmq
from anp_admin.stack.home import Home, is_free
from anp_admin.stack.supervision import Supervisor
from anp_cli.generator import municipalities_json, station_workbook, stations, survey
from anp_contracts.errors import AnpError
from anp_contracts.messages.base import now
from anp_contracts.vocabulary import SERVICES
from anp_publisher import clean_up
from anp_runtime.blobs import Blobs, checksum
from anp_runtime.database import create_pool
from anp_runtime.settings import ServiceSettings
from anp_runtime.work import Context
from tests.deploy.servers import WEED_PORTS, bare_rabbitmq, seaweedfs, slow_link
from tests.harness import Stack, clean_env, run_anp, wait_for


@pytest.fixture(scope="module")
def servers(compose, containers, tools, tmp_path_factory):
    passwords = {
        "postgres": containers["postgres"]["environment"]["POSTGRES_PASSWORD"],
        "rabbitmq": containers["rabbitmq"]["environment"]["RABBITMQ_DEFAULT_PASS"],
    }
    home = Home(tmp_path_factory.mktemp("servers"), passwords=passwords)
    for name in ("postgres", "management", *rabbitmq.PORTS, *WEED_PORTS):
        home.reserve_port(name)
    supervisor = Supervisor(home)
    try:
        supervisor.start()
        programs = bare_rabbitmq(home, compose["configs"]["rabbitmq"]["content"]) | {
            "s3": seaweedfs(home, tools)
        }
        supervisor.apply(programs)
        postgres.initialise(home)
        supervisor.apply(programs | {"postgres": postgres.program(home)})
        listeners = ("postgres", "management", "rabbitmq", "s3.port")
        wait_for(lambda: not any(is_free(home.ports[name]) for name in listeners))
        httpx.post(
            f"http://127.0.0.1:{home.ports['filer.port']}/buckets/blobs/", trust_env=False
        ).raise_for_status()
        yield home
    finally:
        supervisor.stop()
        shutil.rmtree(home.folder)


def sql(url, *statements):
    """The rows of the last statement."""

    async def run():
        async with create_pool(url, 1) as pool:
            return [await pool.fetch(each) for each in statements][-1]

    return asyncio.run(run())


@pytest.fixture(scope="module")
def managed_admin(servers):
    """As a provider gives it: no superuser, but it may create roles, and owns the databases `anp` and `restored`."""
    password = servers.password("postgres")
    sql(
        postgres.admin_url(servers),
        f"CREATE ROLE managed LOGIN CREATEROLE PASSWORD '{password}'",
        "ALTER DATABASE anp OWNER TO managed",
        "CREATE DATABASE restored OWNER managed",
        "CREATE EXTENSION postgis",
    )
    return postgres.admin_url(servers).replace("//postgres:", "//managed:")


def s3_variables(servers, port=None):
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or servers.ports['s3.port']}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_ACCESS_KEY_ID": "anp",
        "AWS_SECRET_ACCESS_KEY": servers.password("s3"),
    }


@pytest.fixture
def s3(servers, monkeypatch):
    """Opens the store under a prefix in this process, directly or through another port."""

    def s3(prefix, port=None):
        for name, value in s3_variables(servers, port).items():
            monkeypatch.setenv(name, value)
        return Blobs(f"s3://blobs/{prefix}")

    return s3


def stored(blobs, kind):
    return {each["path"].rpartition("/")[2] for each in blobs.store.list(kind).collect()}


def environment_of(container, servers):
    """A container's own variables, with loopback for Compose's host names, and S3 for its volume."""
    text = json.dumps(container["environment"])
    for address, name in (
        ("postgres:5432", "postgres"),
        ("rabbitmq:5672", "rabbitmq"),
        ("rabbitmq:15672", "management"),
    ):
        text = text.replace(address, f"127.0.0.1:{servers.ports[name]}")
    basics = {name: value for name, value in clean_env().items() if not name.startswith("AWS_")}
    own = {"ANP_OFFLINE": "1", "ANP_HOME": str(servers.folder / "none"), "ANP_BLOB_URL": "s3://blobs/anp"}
    return basics | json.loads(text) | own | s3_variables(servers)


@contextmanager
def running(container, env, folder):
    folder.mkdir()
    command = [sys.executable, "-m", "anp_cli", *container["command"]]
    with subprocess.Popen(command, env=env | {"TMPDIR": str(folder)}, cwd=folder) as process:
        try:
            yield process
        finally:
            process.terminate()


def is_healthy(container, env):
    _, _, *arguments = container["healthcheck"]["test"]
    return subprocess.run([sys.executable, *arguments], env=env, capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def envs(containers, servers, managed_admin):
    envs = {name: environment_of(containers[name], servers) for name in (*SERVICES, "migrate", "anp")}
    envs["migrate"]["ANP_ADMIN_DATABASE_URL"] = managed_admin
    return envs


@pytest.fixture
def passwords(envs):
    return {each: envs["migrate"][f"ANP_PASSWORD_{each.upper()}"] for each in accounts.ACCOUNTS}


def succeeds(env, *args):
    done = run_anp(env, *args)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def week(containers, servers, envs, tmp_path_factory):
    """A workbook that Compose's commands have published through S3, with no shared folder. They have ended since."""
    folder = tmp_path_factory.mktemp("containers")
    (week := folder / "week.xlsx").write_bytes(station_workbook(survey(stations(60), date(2024, 6, 2))))
    (names := folder / "names.json").write_bytes(municipalities_json())  # Its revision needs its batches.
    servers.reserve_port("public")
    envs["api"]["ANP_API_PUBLIC_PORT"] = str(servers.ports["public"])
    with ExitStack() as held:
        # The services come first, as they may in Kubernetes, and wait for their accounts and queues.
        for name in SERVICES:
            servers.reserve_port(name)
            envs[name]["ANP_HTTP_PORT"] = str(servers.ports[name])
            held.enter_context(running(containers[name], envs[name], folder / name))
        wait_for(lambda: not is_free(servers.ports["resolver"]))
        assert not is_healthy(containers["resolver"], envs["resolver"])

        succeeds(envs["migrate"], *containers["migrate"]["command"])
        for name in SERVICES:
            wait_for(lambda name=name: is_healthy(containers[name], envs[name]))

        lines = succeeds(envs["anp"], "import", "--json", week, names).splitlines()
        assert [json.loads(line)["outcome"] for line in lines] == ["published", "published"]
        prices = httpx.get(f"http://127.0.0.1:{servers.ports['public']}/v1/prices", trust_env=False)
        assert prices.json()["items"]
    return week


def test_an_admin_who_is_no_superuser_migrates_again_and_upgrades(week, envs, managed_admin, passwords):
    assert asyncio.run(migrate(managed_admin, passwords)) == []

    sql(managed_admin, "COMMENT ON SCHEMA readmodel IS 'The views of another release'")
    assert "Applied the views." in succeeds(envs["migrate"], "migrate")


def test_that_admin_restores_a_backup_of_s3_into_s3_and_the_export_is_the_same(
    week, servers, envs, managed_admin, passwords, s3, tmp_path
):
    def restored(url):
        return url.replace("//anp_", "//restored_").removesuffix("/anp") + "/restored"

    with pytest.raises(AnpError, match="Have a superuser run `CREATE EXTENSION postgis`"):
        asyncio.run(migrate(restored(managed_admin), passwords))
    sql(restored(postgres.admin_url(servers)), "CREATE EXTENSION postgis")
    asyncio.run(migrate(restored(managed_admin), passwords))

    succeeds(envs["migrate"], "backup", tmp_path / "backup")
    elsewhere = {"ANP_ADMIN_DATABASE_URL": restored(managed_admin), "ANP_BLOB_URL": "s3://blobs/restored"}
    succeeds(envs["migrate"] | elsewhere, "restore", tmp_path / "backup")

    assert asyncio.run(s3("restored").get("sources", checksum(week))) == week.read_bytes()
    needed = {row["sha256"] for row in sql(managed_admin, "TABLE ops.needed_batches")}
    assert set() < needed <= stored(s3("restored"), "batches")
    copy = envs["anp"] | {"ANP_DATABASE_URL": restored(envs["anp"]["ANP_DATABASE_URL"])}
    before, after = (succeeds(env, "export", "prices").splitlines() for env in (envs["anp"], copy))
    assert len(before) > 60
    assert sorted(after) == sorted(before)


def test_the_sweep_of_s3_takes_only_old_batches_that_nothing_needs(
    week, envs, managed_admin, s3, monkeypatch
):
    blobs, url = s3("anp"), envs["publisher"]["ANP_DATABASE_URL"]
    settings = ServiceSettings(database_url=url, broker_url="unused", blob_url="unused")

    async def sweep():
        async with create_pool(url, 1) as pool:
            await clean_up.sweep_batches(Context("publisher", settings, pool, blobs, lambda: None))

    spent = asyncio.run(blobs.put("batches", b"spent"))
    asyncio.run(sweep())
    assert spent in stored(blobs, "batches")

    monkeypatch.setattr(clean_up, "now", lambda: now() + timedelta(days=15))
    asyncio.run(sweep())

    assert stored(blobs, "batches") == {
        row["sha256"] for row in sql(managed_admin, "TABLE ops.needed_batches")
    }
    assert stored(blobs, "sources") == {checksum(week), checksum(municipalities_json())}


async def test_a_transfer_from_s3_lasts_while_it_moves_and_ends_when_it_stops(
    servers, s3, monkeypatch, tmp_path
):
    (large := tmp_path / "large").write_bytes(os.urandom(6 * 2**20))  # It goes up in two parts.
    sha256 = await s3("slow").put("sources", large)
    assert s3("slow").store.client_options["timeout"] == "6h"
    monkeypatch.setenv("ANP_BLOB_STALL_SECONDS", "2")

    async with (
        slow_link(servers.ports["s3.port"]) as port,
        s3("slow", port).on_disk("sources", sha256) as path,
    ):
        assert checksum(path) == sha256

    async with slow_link(servers.ports["s3.port"], passes=100_000) as port:
        blobs = s3("slow", port)
        for transfer in asyncio.as_completed([blobs.get("sources", sha256), blobs.put("batches", large)]):
            with pytest.raises(GenericError, match="TimedOut"):
                await transfer


def test_only_a_strict_brokers_accounts_may_configure_and_only_their_own_queues(
    servers, envs, passwords, monkeypatch
):
    env = envs["migrate"]
    api, auth = env["ANP_ADMIN_BROKER_API_URL"], ("admin", servers.password("rabbitmq"))

    def get(path):
        return httpx.get(f"{api}/api/{path}", auth=auth, trust_env=False).json()

    def configurable():
        asyncio.run(accounts.create_on_broker(api, env["ANP_ADMIN_BROKER_URL"], passwords))
        pattern = get("permissions/%2F/anp_parser")["configure"]
        return [name for name in ("anp", "anp.parser", "anp.publisher") if re.search(pattern, name)]

    monkeypatch.setattr(accounts, "STRICT_BROKERS", (get("overview")["rabbitmq_version"],))
    assert configurable() == ["anp.parser"]
    monkeypatch.setattr(accounts, "STRICT_BROKERS", ())
    assert configurable() == []


def test_composes_broker_stops_taking_messages_while_the_disk_has_room(servers):
    url, auth = (
        f"http://127.0.0.1:{servers.ports['management']}/api/nodes",
        ("admin", servers.password("rabbitmq")),
    )

    limit = wait_for(lambda: httpx.get(url, auth=auth, trust_env=False).json()[0].get("disk_free_limit"))

    assert limit == 128_000_000


def test_up_uses_the_servers_that_the_plain_variables_name(servers, tmp_path):
    own = Stack(tmp_path / "home")
    urls = {"ANP_DATABASE_URL": postgres.admin_url(servers), "ANP_BROKER_URL": rabbitmq.admin_url(servers)}
    lean = [f"--scale={name}=0" for name in SERVICES if name != "fetcher"]
    api = f"http://127.0.0.1:{servers.ports['management']}"
    try:
        wrong = own.anp("up", "--offline", env=urls | {"ANP_DATABASE_URL": urls["ANP_DATABASE_URL"] + "x"})
        assert 'database "anpx" does not exist' in wrong.stderr
        assert (Supervisor(own.home).running(), own.home.external) == (None, {})

        done = own.anp("up", "--offline", "--broker-api-url", api, *lean, env=urls)
        assert done.returncode == 0, done.stderr
        assert list(Supervisor(own.home).running()) == ["fetcher-1", "watchdog-1"]
        assert own.json("status")["services"]["fetcher"]["healthy"]
        assert "anp_fetcher:" in own.broker_url("fetcher")
    finally:
        lifecycle.stop(own.folder)
