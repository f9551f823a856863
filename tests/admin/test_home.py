"""A second home, in an awkward place. A start is slow, so these tests share it and run in order."""

import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from anp_admin.stack import lifecycle, pids, rabbitmq
from anp_admin.stack.home import Home
from anp_admin.stack.supervision import Supervisor
from anp_cli import generator as g
from anp_contracts.vocabulary import SERVICES
from anp_runtime import topology
from anp_runtime.blobs import blob_key, checksum
from tests.api.client import Api
from tests.api.offline import App
from tests.chaos.faults import damage
from tests.feeding import feed
from tests.harness import Stack, clean_env, free_port, run_anp

LEAN = ("--offline", "--scale", "discovery=0", "--scale", "geocoder=0")


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    second = Stack(closed / "preços 100%; [a] $b 'c'" / ("long " * 30).strip())
    started = second.anp("up", *LEAN, env={"ANP_LOG_LEVEL": "debug", "UNRELATED_SECRET": "x"})
    try:
        assert started.returncode == 0, started.stderr
        assert second.console_password in started.stdout
        yield second
    finally:
        second.disconnect()
        lifecycle.stop(second.folder)
        shutil.rmtree(closed)


def processes(stack):
    supervisor = psutil.Process(int((Supervisor(stack.home).folder / "supervisor.pid").read_text()))
    return [supervisor, *supervisor.children(recursive=True)]


def alive(processes):
    left = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                left.append(process.name())
    return left


def test_a_service_gets_the_callers_settings_and_only_its_own_secrets(second):
    [parser] = pids(second.folder)["parser"]
    env = psutil.Process(parser).environ()
    assert (env["ANP_LOG_LEVEL"], env["ANP_OFFLINE"]) == ("debug", "1")
    assert "UNRELATED_SECRET" not in env
    assert [name for name, password in second.home.passwords.items() if password in str(env)] == ["parser"]
    for name in ("stack.json", "operator.env", "config.json", "."):
        assert (second.folder / name).stat().st_mode & 0o077 == 0


def test_everything_listens_on_loopback_only(second):
    own = {process.pid for process in processes(second)}
    listening = [
        each.laddr for each in psutil.net_connections() if each.pid in own and each.status == "LISTEN"
    ]
    assert {second.home.ports["rabbitmq"], second.home.ports["erlang"]} <= {each.port for each in listening}
    assert {each.ip for each in listening} <= {"127.0.0.1", "::1"}


@pytest.mark.parametrize(
    ("variable", "value"),
    [("ANP_DATABASE_URL", "postgresql://admin@127.0.0.1/other"), ("ANP_BLOB_URL", "blobs")],
)
def test_a_stray_variable_does_not_turn_a_home_away_from_its_data(second, variable, value):
    before = second.home, pids(second.folder)
    assert variable in second.anp("up", *LEAN, env={variable: value}).stderr
    assert (second.home, pids(second.folder)) == before


def test_scaling_one_service_leaves_the_other_processes_alone(second):
    before = pids(second.folder)
    assert second.anp("scale", "resolver", "2").returncode == 0
    after = pids(second.folder)
    assert after == before | {"resolver": [*before["resolver"], after["resolver"][1]]}
    assert sorted(second.json("status")["services"]["resolver"]["pids"]) == sorted(after["resolver"])


def test_a_backup_restores_into_another_home_and_its_unfinished_import_goes_on(
    stack, second, small_week, tmp_path
):
    backup, first = tmp_path / "backup", small_week()
    stack.import_files(first, small_week(1))
    stack.scale(geocoder=0)
    [(cnpj,)] = stack.sql("SELECT min(cnpj) FROM directory.stations")
    (links := tmp_path / "links.csv").write_text(f"cnpj,external_id,lat,lon\n{cnpj},007,-8.05,-34.9\n")
    stack.json("stations", "link", links, "--system", "legacy", "--by", "Ana", "--reason", "Moving over.")
    stack.scale(resolver=0)
    try:
        [unfinished] = stack.hand_over(small_week(2))
        stack.settle()
        assert stack.json("backup", backup)["batches"] > 0
    finally:
        stack.scale(resolver=1, geocoder=1)
    stack.settle()
    saved, app = stack.fingerprint(), App()
    feed(stack, g.api_page([g.api_record(each) for each in g.stations(1, 99)]))
    with Api(stack).http as http:
        app.sync(http)
    assert "not empty" in stack.anp("backup", backup).stderr
    assert "data of its own" in stack.anp("restore", backup).stderr

    damaged = shutil.copytree(backup, tmp_path / "damaged")
    (damaged / "blobs" / blob_key("sources", checksum(first))).write_bytes(b"rot")
    assert "damaged" in second.anp("restore", damaged).stderr
    assert not second.sql("TABLE ops.imports")

    second.json("restore", backup)
    second.scale(geocoder=1)

    second.wait_for(lambda: second.outcome(unfinished) == "published")
    second.settle()
    assert second.fingerprint() == saved
    with (restored := Api(second)).http:
        app.assert_in_step(
            restored
        )  # It held a station, and a change's number, that the backup does not have.
    assert app.copy["change_no"] > stack.sql("SELECT max(change_no) FROM official.changes")[0][0]
    linked = (
        "SELECT external_id, latitude FROM directory.external_ids JOIN directory.locations USING (station_id)"
    )
    assert [list(map(tuple, each.sql(linked))) for each in (stack, second)] == [[("007", -8.05)]] * 2
    second.scale(geocoder=0)
    assert (second.folder / "blobs" / blob_key("sources", checksum(first))).read_bytes() == first.read_bytes()
    assert [line["outcome"] for line in second.import_files(first, small_week(3))] == [
        "unchanged",
        "published",
    ]


def test_down_leaves_no_process_and_up_finds_the_data_even_if_the_brokers_is_gone(second, small_week):
    second.import_files(small_week(4))
    second.scale(resolver=0)
    [queued] = second.hand_over(small_week(5))
    second.settle()
    prices, before, started = len(second.sql("TABLE official.prices")), second.home, processes(second)
    second.disconnect()

    assert second.anp("down").returncode == 0
    assert alive(started) == []
    assert pids(second.folder) is None

    shutil.rmtree(second.folder / "rabbitmq")
    with socket.create_server(("127.0.0.1", before.ports["epmd"])):
        again = second.anp("up", *LEAN)
    assert again.returncode == 0, again.stderr
    assert second.home.ports | {"epmd": before.ports["epmd"]} == before.ports
    second.wait_for(lambda: second.outcome(queued) == "published")
    assert len(second.sql("TABLE official.prices")) > prices > 0


def env_of(stack, service):
    [pid] = pids(stack.folder)[service]
    return psutil.Process(pid).environ()


def test_a_setting_stays_until_it_is_changed_and_a_bad_one_stops_nothing(second):
    assert env_of(second, "parser")["ANP_LOG_LEVEL"] == "debug"  # From the shell of an earlier start.
    changed = second.anp(
        "config", "set", "console-password=a new one", "ANP_API_CORS_ORIGINS=https://app.example"
    )
    assert changed.stdout == "Saved, and in use.\n", changed.stderr
    assert env_of(second, "fetcher")["ANP_OFFLINE"] == "1"
    before = pids(second.folder)

    with socket.create_server(("127.0.0.1", 0)) as other:
        bad = {
            "ANP_RETENTION_DAYS": "soon",
            "ANP_SCHEDULE": "daily",
            "ANP_HTTP_PORT": str(other.getsockname()[1]),
        }
        bad |= {"ANP_MAX_CSV_ROWS": "0", "ANP_NOTIFY_URL": "chat", "ANP_HTTP_HOST": "192.0.2.1"}
        for name, value in bad.items():
            for done in (
                second.anp("config", "set", name, value),
                second.anp("up", *LEAN, env={name: value}),
            ):
                assert (done.returncode, done.stderr.count("\n"), name in done.stderr) == (1, 1, True), (
                    done.stderr
                )
    again = second.anp("up", *LEAN)

    assert "a new one" in again.stdout
    assert pids(second.folder) == before
    assert env_of(second, "api")["ANP_API_CORS_ORIGINS"] == "https://app.example"
    assert "ANP_CONSOLE_PASSWORD" not in env_of(second, "parser")


def test_up_mends_what_an_interrupted_down_left(second):
    supervisor = Supervisor(second.home)
    supervisor.halt(["parser-1"])
    assert "parser-1" not in supervisor.running()
    assert second.anp("up", *LEAN).returncode == 0
    assert pids(second.folder)["parser"]

    second.disconnect()
    with subprocess.Popen([sys.executable, "-m", "anp_cli", "down"], env=second.env) as down:
        second.wait_for(lambda: "postgres" not in (supervisor.running() or {}))
        down.send_signal(signal.SIGINT)

    again = second.anp("up", *LEAN, timeout=120)
    assert again.returncode == 0, again.stderr
    assert second.sql("SELECT FROM official.prices")


def test_a_damaged_broker_is_replaced_with_no_person_and_the_work_goes_on(second, small_week):
    second.scale(resolver=0)
    [queued] = second.hand_over(small_week(6))
    second.settle()
    second.disconnect()
    api, supervisor = pids(second.folder)["api"], Supervisor(second.home)
    supervisor.halt(["rabbitmq"], kill=True)
    damage(rabbitmq.data_folder(second.home))
    supervisor.resume()

    second.wait_for(second.home.damaged_broker_data.exists, 180)
    second.scale(resolver=1)

    second.wait_for(lambda: second.outcome(queued) == "published")
    assert pids(second.folder)["api"] == api
    assert "The broker's data was damaged" in second.anp("status").stdout


def test_a_blocked_broker_shows_in_status(second):
    def limit(share_of_memory):
        program = rabbitmq.programs(second.home)["rabbitmq"]
        control = Path(program.command[0]).with_name("rabbitmqctl")
        env = {name: text for name, text in program.env.items() if name != "RABBITMQ_DIST_PORT"}
        subprocess.run(
            [control, "set_vm_memory_high_watermark", share_of_memory],
            env=env,
            check=True,
            capture_output=True,
        )

    broker = Supervisor(second.home).running()["rabbitmq"]
    limit("0")
    try:
        second.wait_for(lambda: second.json("status")["broker"] == "blocked")
        checked = second.anp("status", "--check")
        assert second.run(topology.probe(second.broker_url(), 1)) is False  # So it is not taken for damaged.
    finally:
        limit("0.6")

    second.wait_for(lambda: second.json("status")["broker"] == "ok")
    assert (checked.returncode, "The broker is blocked" in checked.stdout) == (1, True)
    assert Supervisor(second.home).running()["rabbitmq"] == broker


def test_a_renamed_home_stops_and_starts_in_its_new_place(second, small_week):
    started, old = processes(second), second.folder
    second.disconnect()
    moved = Stack(old.rename(old.with_name("moved")))
    try:
        again = moved.anp("up", *LEAN)
        assert again.returncode == 0, again.stderr
        assert alive(started) == []
        assert [line["outcome"] for line in moved.import_files(small_week(6), small_week(7))] == [
            "unchanged",
            "published",
        ]
        started = processes(moved)
    finally:
        shutil.rmtree(old, ignore_errors=True)
        moved.folder.rename(old)

    second.wait_for(lambda: alive(started) == [])


def test_two_homes_that_start_together_take_different_ports(tmp_path):
    homes, port = [Home(tmp_path), Home(tmp_path)], free_port()
    for home in homes:
        home.ports["api"] = port
        home.reserve_port("api")
    for home in homes:
        home.release_ports()

    assert homes[0].ports["api"] == port != homes[1].ports["api"]


def test_down_ends_what_a_killed_supervisor_left(second):
    assert second.anp("up", *LEAN, "--scale", "parser=0", "--scale", "api=0").returncode == 0
    started = processes(second)
    second.disconnect()
    started[0].kill()
    assert second.anp("down").returncode == 0
    assert alive(started) == []


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("scale", "parser", "2"), "Run `anp up` first"),
        (("scale", "parsers", "2"), ", ".join(SERVICES)),
        (("up", "--offline", "--scale", "parser"), "number of replicas"),
        (("migrate",), "ANP_ADMIN_DATABASE_URL"),
        (("backup", "anywhere"), "No local stack"),
    ],
)
def test_a_command_that_cannot_work_says_what_to_do(tmp_path, args, words):
    done = run_anp(clean_env(ANP_HOME=str(tmp_path / "home")), *args)
    assert done.returncode
    assert words in done.stderr
    assert not (tmp_path / "home").exists()


def test_a_folder_that_the_servers_cannot_run_from_is_refused_before_the_download(tmp_path):
    env = clean_env(ANP_HOME=str(tmp_path / "home"), ANP_PROGRAMS=str(tmp_path / "my programs"))
    assert "Set ANP_PROGRAMS" in run_anp(env, "up", "--offline").stderr
    assert list(tmp_path.iterdir()) == []
