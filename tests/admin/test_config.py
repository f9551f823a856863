"""What needs no running stack: a stopped home's settings, the systemd unit, the version and completion."""

import json
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pytest

from anp_admin import settings
from anp_admin.stack import config, environment
from anp_admin.stack.home import Home
from anp_contracts.vocabulary import SERVICES
from anp_runtime.settings import Environment
from tests.harness import clean_env, run_anp


@pytest.fixture
def anp(tmp_path):
    return lambda *args, **env: run_anp(clean_env(ANP_HOME=str(tmp_path / "my 100% home"), **env), *args)


def test_settings_are_set_shown_without_secrets_and_unset(anp):
    secrets = (
        "ANP_CONSOLE_PASSWORD=s3cret",
        "notify_url=json://127.0.0.1/s3cret",
        "HTTPS_PROXY=http://me:s3cret@proxy",
    )
    assert anp("config", "set", *secrets).stdout == "Saved for the next `anp up`.\n"
    anp("config", "set", "schedule", "0 4 * * *", ANP_RETENTION_DAYS="not of this home")

    assert json.loads(anp("config", "--json").stdout) == {
        "ANP_CONSOLE_PASSWORD": "(hidden)",
        "ANP_NOTIFY_URL": "(hidden)",
        "ANP_SCHEDULE": "0 4 * * *",
        "HTTPS_PROXY": "http://(hidden)@proxy",
    }
    assert anp("config", "get", "console-password").stdout == "s3cret\n"
    anp("config", "unset", "ANP_SCHEDULE")
    assert anp("config", "get", "schedule").stdout == "0 3 * * *\n"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["ANP_LOG_LEVL=debug"], "Did you mean ANP_LOG_LEVEL?"),
        (["ANP_DATABASE_URL=postgresql://other"], "not a setting that a home keeps"),
        (["ANP_LOG_LEVEL"], "has no value"),
        (["log-level=debug", "ANP_LOG_LEVEL=info"], "only once"),
        (["ANP_BLOB_URL=blobs"], "file:///"),
        (["ANP_HTTP_HOST=192.0.2.1"], "an address of this machine"),
        (["ANP_HTTP_PORT=8100", "ANP_API_PUBLIC_PORT=8100"], "must differ"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(anp, tmp_path, words, said):
    done = anp("config", "set", *words)
    assert (done.returncode > 0, said in done.stderr) == (True, True), done.stderr
    assert list(tmp_path.iterdir()) == []


def test_two_operators_who_change_settings_at_once_both_succeed(tmp_path):
    names = ("ANP_MAX_SHEETS", "ANP_HTTP_ATTEMPTS", "ANP_STAGING_DAYS")
    command, env = (
        [sys.executable, "-m", "anp_cli", "config", "set"],
        clean_env(ANP_HOME=str(tmp_path / "home")),
    )
    assert [each.wait() for each in [subprocess.Popen([*command, name, "7"], env=env) for name in names]] == [
        0
    ] * 3
    assert config.saved(tmp_path / "home") == dict.fromkeys(names, "7")


def test_a_released_home_keeps_the_settings_of_its_last_start_but_not_offline(tmp_path):
    last = {"ANP_OFFLINE": "1", "ANP_HOME": "elsewhere", "ANP_CONSOLE_PASSWORD": "changed"}
    Home(tmp_path, settings={"api": last}, blob_url="s3://bucket").save()
    assert config.saved(tmp_path) == {"ANP_CONSOLE_PASSWORD": "changed", "ANP_BLOB_URL": "s3://bucket"}


def test_a_further_api_replica_links_to_the_homes_console(tmp_path):
    home = Home(tmp_path, ports={"api": 8123, "postgres": 1, "rabbitmq": 2}, settings={"api": {}})
    assert environment.service_env(home, "api", 2)["ANP_CONSOLE_URL"] == "http://127.0.0.1:8123"
    home.settings["api"]["ANP_CONSOLE_URL"] = "https://anp.example"
    assert environment.service_env(home, "api", 2)["ANP_CONSOLE_URL"] == "https://anp.example"


def test_every_setting_of_a_service_is_known():
    for name in SERVICES:
        import_module(f"anp_{name}.app")
    classes = [Environment]
    for each in classes:
        classes += each.__subclasses__()
    own = [
        each
        for each in classes
        if each.__module__.split(".")[0].removeprefix("anp_") in (*SERVICES, "runtime")
    ]
    assert {f"ANP_{name.upper()}" for each in own for name in each.model_fields} == set(settings.known())


def test_each_home_gets_a_unit_of_its_own(anp, tmp_path):
    units = tmp_path / "units"
    for _ in range(2):
        assert "enable --now anp.service" in anp("systemd", "--offline", "--folder", units).stdout
    other = run_anp(clean_env(ANP_HOME=str(tmp_path / "other")), "systemd", "--folder", units)

    assert "enable --now anp-" in other.stdout
    assert len(list(units.iterdir())) == 2
    lines = (units / "anp.service").read_text().splitlines()
    assert f'ExecStart="{sys.executable}" -m anp_cli up --offline' in lines
    assert f"PIDFile={tmp_path}/my 100%% home/run/supervisor.pid" in lines


def test_the_version_is_the_packages(anp):
    assert anp("--version").stdout == f"anp {version('anp-ingest')}\n"


@pytest.mark.parametrize(("typed", "offered"), [("anp rev", "review revisions"), ("anp dlq r", "replay")])
def test_bash_completes_commands(typed, offered):
    script = f"""eval "$(anp --show-completion)"; COMP_WORDS=({typed}); COMP_CWORD={typed.count(" ")}
    _anp_completion anp; echo "${{COMPREPLY[@]}}" """
    env = clean_env(PATH=f"{Path(sys.executable).parent}:/usr/bin:/bin")
    done = subprocess.run(["bash", "-c", script], env=env, capture_output=True, text=True)
    assert done.stdout.strip() == offered, done.stderr
