"""The console behind the real nginx, which ends TLS and signs people in."""

import os
import re
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest
import trustme

from anp_admin.stack.packages import installed
from anp_cli import generator as g
from tests.console.person import sign_in, text, visitor
from tests.feeding import feed, week
from tests.harness import free_port, wait_for

ROOT = Path(__file__).parents[2]
PROXY, HEADER = "127.0.0.2", "X-Forwarded-User"
[LOCATION] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/console.md").read_text(), re.S)
[RELEASE] = re.findall(r"image: nginx:([\d.]+)", (ROOT / "compose.yaml").read_text())
CONFIGURATION = """
{user} daemon off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate tls.pem; ssl_certificate_key tls.pem;
        proxy_bind {proxy};
        {location}
    }}
}}
"""


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def proxy_url(session_stack, authority, tmp_path_factory):
    """nginx with the configuration that the console's page gives."""
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "tls.pem")
    (folder / "operators").write_text("joão:{PLAIN}his own\nana:{PLAIN}her own\n")
    (folder / "nginx.conf").write_text(
        CONFIGURATION.format(
            # Under root, the workers would be `nobody`, who cannot enter the test's folder.
            user="user root;" if os.geteuid() == 0 else "",
            port=port,
            proxy=PROXY,
            location=LOCATION.replace("http://127.0.0.1:8000", session_stack.api_url),
        )
    )
    nginx = installed("proxy", (f"nginx {RELEASE}.*",)) / "sbin/nginx"
    settings = {
        "ANP_CONSOLE_NAME_HEADER": HEADER,
        "ANP_CONSOLE_PROXIES": PROXY,
        "FORWARDED_ALLOW_IPS": f"127.0.0.1,{PROXY}",
    }
    with (
        session_stack.configured("api", **settings),
        subprocess.Popen([nginx, "-p", folder, "-e", "stderr", "-c", folder / "nginx.conf"]) as process,
    ):
        try:
            wait_for(lambda: process.poll() or (folder / "nginx.pid").exists())
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture
def ana(stack, proxy_url, authority):
    authority.configure_trust(tls := ssl.create_default_context())
    with visitor(proxy_url, verify=tls, auth=("ana", "her own")) as client:
        yield client


def test_a_person_approves_over_https_under_the_name_that_the_proxy_gave(browser, stack, proxy_url):
    held = feed(stack, g.station_workbook(g.survey(g.stations(3), week(0))), stage_only=True)
    page = browser.new_page(
        ignore_https_errors=True, http_credentials={"username": "joão", "password": "his own"}
    )
    page.goto(address := f"{proxy_url}/console/imports/{held['import_id']}")
    assert not page.get_by_label("Your name").is_editable()
    page.get_by_label("Password").fill(stack.console_password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Reason").fill("It is whole")
    page.get_by_role("button", name="Approve and publish").click()

    assert (page.url, "Published" in page.get_by_role("status").inner_text()) == (address, True)
    assert [
        row[0] for row in stack.sql("SELECT decided_by FROM ops.decisions WHERE reason = 'It is whole'")
    ] == ["joão"]
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True]


def test_every_redirect_stays_on_https(ana, stack, proxy_url):
    answers = [ana.get(f"{proxy_url}/console"), sign_in(ana, stack.console_password), ana.get("/review/")]
    for answer in answers:
        assert (answer.status_code, bool(answer.history)) == (200, True)
        assert all(str(step.url).startswith(proxy_url) for step in (*answer.history, answer))


def test_neither_a_typed_name_nor_a_sent_header_nor_anothers_cookie_changes_the_name(ana, stack):
    ana.headers[HEADER] = "someone"
    assert text(sign_in(ana, stack.console_password, "someone"), ".who span") == "ana"
    assert text(ana.get("/", auth=("joão", "his own")), "h1") == "Sign in to the console"


@pytest.mark.parametrize("headers", [{}, {HEADER: "ana"}, {HEADER: "ana", "X-Forwarded-For": PROXY}])
def test_a_client_that_passes_the_proxy_by_gets_no_name(ana, stack, headers):
    sign_in(ana, stack.console_password)
    cookies = dict(ana.cookies)
    with httpx.Client(
        base_url=f"{stack.api_url}/console", cookies=cookies, headers=headers, trust_env=False
    ) as direct:
        assert direct.get("/").headers["location"].startswith("/console/sign-in")
        typed = {"name": "ana", "password": stack.console_password}
        assert text(direct.post("/sign-in", data=typed), "h1") == "Come through the proxy"
