"""Sign-in and its guards, with replicas of the console that run in this process."""

import re
import socket
import time
from contextlib import ExitStack, asynccontextmanager
from threading import Thread
from urllib.parse import urlencode
from uuid import uuid4

import httpx
import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

from anp_api.console import access
from anp_api.console.app import PAGES, create
from anp_runtime.database import create_pool
from anp_runtime.settings import ServiceSettings
from anp_runtime.work import Context
from tests.console.person import NAME, form_of, sign_in, submit, text
from tests.harness import clean_env, run_anp

PASSWORD = "três palavras soltas"
SIGN_IN = "/console/sign-in"
PATHS = ["/console" + re.sub(r"\{.*\}", str(uuid4()), page.path) for page in PAGES]


@pytest.fixture
def replica(session_stack, monkeypatch):
    """Makes a client of a new console. `login` is the one that its cookies' key comes from."""
    with socket.socket() as deaf, ExitStack() as running:
        deaf.bind(("127.0.0.1", 0))

        def start(password=PASSWORD, login="api:one", database_is_down=False):
            monkeypatch.setenv("ANP_CONSOLE_PASSWORD", password)
            url = f"postgresql://{login}@127.0.0.1:{deaf.getsockname()[1]}/anp"
            context = Context(
                "api", ServiceSettings(database_url=url, broker_url="", blob_url=""), None, None, None
            )

            @asynccontextmanager
            async def lifespan(_app):
                context.pool = await create_pool(url if database_is_down else session_stack.url("api"), 1)
                yield
                context.pool.terminate()

            app = Starlette(routes=[Mount("/console", create(context))], lifespan=lifespan)
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
            listener = socket.create_server(("127.0.0.1", 0))
            Thread(target=server.run, args=([listener],), daemon=True).start()
            running.callback(setattr, server, "should_exit", True)
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            return running.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=30))

        yield start


def enter(client, password=PASSWORD, name=NAME, path=SIGN_IN):
    return sign_in(client, password, name, path)


def is_signed_in(client):
    return client.get(SIGN_IN).status_code == 303


@pytest.mark.parametrize("path", PATHS, ids=[page.path for page in PAGES])
def test_no_page_shows_or_acts_without_sign_in(replica, path):
    client = replica()
    _, values = form_of(client.get(SIGN_IN))
    shown, acted = client.get(path), client.post(path, data=values | {"action": "approve", "reason": "x"})
    assert (shown.status_code, shown.text) == (303, "")
    assert shown.headers["location"] == f"{SIGN_IN}?{urlencode({'next': path})}"
    assert acted.status_code == 405 or text(acted, "h1") == "Sign in to the console"


def test_a_trace_address_without_its_placeholder_is_refused_plainly():
    done = run_anp(clean_env(ANP_TRACE_URL="http://localhost/trace"), "run", "api")
    assert "ANP_TRACE_URL" in done.stderr
    assert "{trace_id}" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("password", ["", " \n"])
def test_with_no_password_set_nobody_can_sign_in_and_the_page_says_why(replica, password):
    client = replica(password)
    assert "ANP_CONSOLE_PASSWORD" in text(client.get(SIGN_IN))
    assert client.post(SIGN_IN, data={"name": NAME, "password": ""}).status_code == 503
    assert client.get("/console/").headers["location"].startswith(SIGN_IN)


@pytest.mark.parametrize(
    ("name", "password", "said"),
    [
        (NAME, "wrong", "password is wrong"),
        (NAME, "", "password is wrong"),
        ("  ", PASSWORD, "Give your name"),
    ],
)
def test_sign_in_needs_the_password_and_a_name(replica, name, password, said):
    client = replica()
    assert said in text(enter(client, password, name), "[role=alert]")
    assert not is_signed_in(client)


def test_a_password_copied_with_a_space_is_taken(replica):
    assert enter(replica(), f" {PASSWORD} ").status_code == 303


def test_signing_out_ends_that_session_on_every_replica_and_no_other(replica):
    client, copy, colleague = replica(), replica(), replica()
    enter(client)
    enter(colleague)
    copy.cookies = dict(client.cookies)
    assert client.post("/console/sign-out").status_code == 403
    assert is_signed_in(copy)
    submit(client, "/console/review")
    assert list(map(is_signed_in, (client, copy, colleague))) == [False, False, True]


def test_going_back_to_an_old_password_revives_no_session(replica):
    client = replica()
    enter(client)
    enter(replica("changed"), "changed")
    assert not is_signed_in(client)


def test_a_name_in_a_header_counts_for_nothing_by_default(replica):
    client = replica()
    client.headers["X-Forwarded-User"] = "someone"
    enter(client)
    assert text(client.get("/console/review"), ".who span") == NAME


def test_an_unsent_form_comes_back_once_and_only_on_its_own_page(replica):
    client, path = replica(), "/console/municipalities?uf=SP&name=SAMPA"
    url, values = form_of(client.post(path, data={"action": "add-alias", "reason": "Its nickname"}))
    assert client.post(url, data=values | {"name": NAME, "password": PASSWORD}).headers["location"] == path
    shown = [text(client.get(each), "textarea") for each in (f"{path}S", path, path)]
    assert shown == ["", "Its nickname", ""]


@pytest.mark.parametrize(
    ("other", "accepted"), [({}, True), ({"login": "api:two"}, False), ({"password": "changed"}, False)]
)
def test_a_session_holds_on_another_replica_but_not_in_another_home_or_under_a_new_password(
    replica, other, accepted
):
    first, second = replica(), replica(**other)
    enter(first)
    [(_, value)] = first.cookies.items()
    second.get(SIGN_IN)
    [name] = second.cookies
    assert (name in first.cookies) is accepted
    second.cookies = {name: value}
    assert is_signed_in(second) is accepted


def test_a_session_ends_after_twelve_hours(replica, monkeypatch):
    client, start = replica(), time.time()
    enter(client)
    client.cookies = dict(client.cookies)  # A copy that no browser would expire.
    for hours, valid in ((11.9, True), (12.1, False)):
        monkeypatch.setattr(
            "itsdangerous.TimestampSigner.get_timestamp", lambda _, h=hours: int(start + h * 3600)
        )
        assert is_signed_in(client) is valid


def test_the_cookie_is_hidden_from_scripts_and_kept_to_https_where_that_is_used(replica):
    plain = enter(replica()).headers["set-cookie"]
    assert all(part in plain for part in ("HttpOnly", "SameSite=lax", "Path=/console"))
    assert "Secure" not in plain
    client = replica()
    origin = {"origin": str(client.base_url.copy_with(scheme="https")).rstrip("/")}
    proxied = submit(client, SIGN_IN, headers=origin, name=NAME, password=PASSWORD)
    assert "Secure" in proxied.headers["set-cookie"]


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/console/imports?outcome=held&q=S%C3%A3o", "/console/imports?outcome=held&q=S%C3%A3o"),
        *(
            (elsewhere, "/console/")
            for elsewhere in (
                "https://example.invalid/console/",
                "//example.invalid",
                "/\\example.invalid",
                "/console/..//example.invalid",
                "/console/review\r\nSet-Cookie: a=b",
                "javascript:alert(1)",
            )
        ),
    ],
)
def test_sign_in_leads_on_only_to_the_consoles_own_pages(replica, wanted, reached):
    assert enter(replica(), path=f"{SIGN_IN}?{urlencode({'next': wanted})}").headers["location"] == reached


def test_after_five_wrong_passwords_even_the_right_one_must_wait_a_minute(replica, monkeypatch):
    client = replica()
    assert [enter(client, "guess").status_code for _ in range(6)] == [403] * 5 + [429]
    assert enter(client).status_code == 429
    monkeypatch.setattr(access, "GUESS_WINDOW_SECONDS", 0)
    assert enter(client).status_code == 303


def test_one_guesser_locks_nobody_else_out_and_many_addresses_do_not_lift_the_limit():
    guesses = access.Guesses()
    for _ in range(5):
        guesses.record("one")
    assert guesses.seconds_to_wait("one") > 0 == guesses.seconds_to_wait("other")
    for number in range(25):
        guesses.record(str(number))
    assert guesses.seconds_to_wait("other") > 0


def test_every_page_forbids_scripts_frames_outside_hosts_and_caches(replica):
    client = replica()
    for response in (client.get(SIGN_IN), client.get("/console/no-such-page")):
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert response.headers["cache-control"] == "no-store"


def test_with_the_database_down_a_page_says_so(replica):
    client, cut_off = replica(), replica(database_is_down=True)
    enter(client)
    cut_off.cookies = dict(client.cookies)
    response = cut_off.get("/console/")
    assert response.status_code == 503
    assert "The database does not answer" in text(response)
