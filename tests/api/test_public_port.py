"""The API's second port, as `anp up` opens it."""

import re
import socket
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

from anp_admin.kept import CONFIG_FILE
from anp_admin.stack import environment, pids
from anp_admin.stack.home import is_free
from anp_contracts.vocabulary import SERVICES
from tests.harness import free_port, run_anp


def up(stack, port):
    scale = [f"--scale={name}={count}" for name, count in stack.home.replicas.items()]
    return stack.anp("up", "--offline", *scale, env={"ANP_API_PUBLIC_PORT": str(port)})


@pytest.fixture(scope="module")
def port(session_stack):
    with session_stack.configured(*SERVICES):  # Puts the shared stack's settings back afterwards.
        done = up(session_stack, port := free_port())
        assert done.returncode == 0, done.stderr
        yield port
    (session_stack.folder / CONFIG_FILE).write_text("{}")
    assert is_free(port)
    assert session_stack.json("status")["public_url"] is None


def status(port, path, **headers):
    """The path goes out as it is written. httpx would tidy it."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as client:
        client.request("GET", path, headers=headers)
        return client.getresponse().status


def test_it_serves_the_api_and_all_that_its_documentation_loads(port):
    page = httpx.get(f"http://127.0.0.1:{port}/docs", trust_env=False).text
    files = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", page)
    assert len(files) == 4
    assert {status(port, f"/{path}") for path in ("v1/stations", "v1/exports/stations", *files)} == {200}


@pytest.mark.parametrize(
    "path", ["/", "/console/sign-in", "/console/static/console.css", "/metrics", "/healthz", "/readyz"]
)
def test_it_serves_nothing_private_however_the_request_is_written(session_stack, port, path):
    private = session_stack.home.ports["api"]
    assert status(private, path) in (200, 307)
    for before in ("", "/", "/v1/..", "/v1/%2e%2e", "/docs/..", "/swagger/..", "/swagger/..%2f.."):
        assert status(port, before + path) == 404, before
    assert status(port, path, Host=f"127.0.0.1:{private}", **{"X-Forwarded-Port": private}) == 404


@pytest.mark.parametrize("path", ["/v1/stations/", "/docs/", "/swagger"])
def test_it_never_redirects_to_the_address_that_a_proxy_used(port, path):
    assert status(port, path) == 404


def test_both_ports_share_one_pool(session_stack, port):
    readers = """
    SELECT DISTINCT pid FROM pg_stat_activity WHERE usename LIKE '%api_login' AND query LIKE '%municipalities%'
    """
    for each in (port, session_stack.home.ports["api"]):
        assert status(each, "/v1/municipalities") == 200
    assert len(session_stack.sql(readers)) == 1


def test_it_is_shown_and_outlasts_a_second_up_and_a_second_replica(session_stack, port):
    stack, url, before = session_stack, f"http://127.0.0.1:{port}", pids(session_stack.folder)
    again = up(stack, port)
    assert f"{url}/docs" in again.stdout, again.stderr
    assert pids(stack.folder) == before
    assert url in stack.anp("status").stdout
    try:
        assert stack.anp("scale", "api", 2).returncode == 0
        assert status(port, "/v1/stations") == 200
    finally:
        stack.scale(api=1)


def test_a_port_that_cannot_be_used_is_one_line_and_changes_nothing(session_stack, port):
    stack, before = session_stack, (session_stack.home, pids(session_stack.folder))
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = str(other.getsockname()[1])
        attempts = [up(stack, each) for each in (taken, stack.home.ports["api"], 0)]
        env = stack.env | environment.service_env(stack.home, "api", 2) | {"ANP_API_PUBLIC_PORT": taken}
        attempts.append(run_anp(env, "run", "api", timeout=60))
    for done in attempts:
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        assert "ANP_API_PUBLIC_PORT" in done.stderr
    assert (stack.home, pids(stack.folder)) == before
