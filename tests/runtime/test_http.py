"""Names are resolved by the tests, and every connection ends at a server of their own on loopback."""

import asyncio
import gzip
import itertools
import socket
import ssl
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from importlib.metadata import version

import httpcore
import pytest
import trustme
from pydantic import ValidationError

from anp_cli.generator import Mirror, Reply
from anp_contracts.errors import BadFile
from anp_runtime.http import Client, Unavailable
from anp_runtime.http_guard import HttpSettings, PublicOnly, is_public, is_within

FOLDER = "https://source.test/files/"
URL = f"{FOLDER}a.csv"
PUBLIC = "200.0.0.1"


class Loopback(httpcore.AsyncNetworkBackend):
    """Notes the address that the guard chose, and connects to the test's own server instead."""

    def __init__(self, port):
        self.port, self.dialled = port, []

    async def connect_tcp(self, host, port, timeout=None, **_):
        self.dialled.append(host)
        return await httpcore.AnyIOBackend().connect_tcp("127.0.0.1", self.port, timeout)


def resolving(network, *answers):
    remaining = iter(answers)

    async def resolve(_host):
        return next(remaining)

    return PublicOnly(resolve, network)


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def mirror():
    with Mirror() as mirror:
        yield mirror


@pytest.fixture
def read(mirror):
    async def read(url=URL, limit=1000, redirects=True, **changes):
        given = {"mirror": mirror.url, "trusted_ca": mirror.ca_file, "backoff_seconds": 0, "http_attempts": 1}
        async with Client(HttpSettings(**given | changes), network=resolving(None)) as client:
            async for attempt in client.attempts():
                with attempt:
                    body = await client.read(url, within=FOLDER, limit=limit, redirects=redirects)
        return body

    return read


class Site:
    """`source.test` with a certificate of a public authority, as far as the client can tell."""

    answer = b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\nConnection: close\r\n\r\ndata"
    stalls = False

    async def serve(self, reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(self.answer)
        if self.stalls:
            await reader.read()
        writer.close()


@pytest.fixture
async def site(monkeypatch):
    authority, site = trustme.CA(), Site()
    site.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("source.test").configure_cert(site.tls)
    with authority.cert_pem.tempfile() as site.ca_file:
        monkeypatch.setenv("SSL_CERT_FILE", site.ca_file)
        async with await asyncio.start_server(site.serve, "127.0.0.1", 0, ssl=site.tls) as server:
            site.network = Loopback(server.sockets[0].getsockname()[1])
            yield site


async def read_direct(site, *answers, url=URL, within=FOLDER, **settings):
    async with Client(HttpSettings(**settings), network=resolving(site.network, *answers)) as client:
        return await client.read(url, within=within, limit=1000)


@pytest.mark.parametrize(
    "url",
    [
        "http://source.test/files/a",
        "https://source.test:8443/files/a",
        "https://source.test.other.test/files/a",
        "https://source.test@other.test/files/a",
        "https://user@source.test/files/a",
        "https://source.test/files-2/a",
        "https://source.test/files/../a",
        "https://source.test/files/%2e%2e/a",
        "https://source.test/files/..%2fa",
        "https://source.test/files/..%5ca",
        "https://source.test/files/..;/a",
        "https://source.test/files/%252e%252e/a",
        "https://source.test/files/a%00",
        "https://source.test/files/a\n",
        "",
    ],
)
def test_an_address_outside_the_allowed_folder_is_not_within_it(url):
    assert not is_within(url, FOLDER)


def test_case_the_default_port_a_query_and_accents_do_not_matter():
    assert is_within("https://SOURCE.test:443/files/preço 1.csv?x=../1", FOLDER)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("192.0.0.8", "::1", "::", "fe80::1", "fd00::1", "ff0e::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"),
        *("2002:a00:1::", "2001::1"),
    ],
)
def test_only_public_addresses_pass(address):
    assert not is_public(address)
    assert is_public(PUBLIC)
    assert is_public("2804::1")


async def test_the_connection_goes_to_the_address_that_was_checked(site):
    assert await read_direct(site, [PUBLIC], ["10.0.0.1"]) == b"data"
    assert site.network.dialled == [PUBLIC]


async def test_a_name_with_any_private_address_is_never_dialled(site):
    with pytest.raises(BadFile, match=r"10\.0\.0\.1, which is not a public address"):
        await read_direct(site, [PUBLIC, "10.0.0.1"])
    assert site.network.dialled == []


async def test_a_redirect_is_resolved_and_checked_again(site):
    site.answer = b"HTTP/1.1 302 Found\r\nLocation: b.csv\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"

    with pytest.raises(BadFile, match="not a public address"):
        await read_direct(site, [PUBLIC], ["10.0.0.1"])
    assert site.network.dialled == [PUBLIC]


@pytest.mark.parametrize("stalls", [False, True], ids=["closes", "stalls"])
@pytest.mark.parametrize(
    "answer", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"], ids=["head", "body"]
)
async def test_a_public_host_that_breaks_off_is_a_passing_fault(site, answer, stalls):
    site.answer, site.stalls = answer, stalls

    with pytest.raises(Unavailable) as caught:
        await read_direct(site, [PUBLIC], stall_seconds=0.5)
    assert ("sent nothing" in str(caught.value)) == stalls


async def test_a_name_with_no_address_is_a_passing_fault(site):
    with pytest.raises(Unavailable, match="has no address"):
        await read_direct(site, [])


async def test_an_answer_that_is_refused_unread_frees_its_connection(site):
    site.answer, site.stalls = b"HTTP/1.1 200 OK\r\nContent-Length: 1001\r\n\r\n", True
    network = resolving(site.network, *[[PUBLIC]] * 12)  # The pool holds ten.

    async with Client(HttpSettings(stall_seconds=2), network=network) as client:
        for _ in range(12):
            with pytest.raises(BadFile, match="larger than the limit"):
                await client.read(URL, within=FOLDER, limit=1000)


async def test_the_certificate_must_name_the_host(site):
    with pytest.raises(BadFile, match="CERTIFICATE_VERIFY_FAILED"):
        await read_direct(site, [PUBLIC], url="https://other.test/a", within="https://other.test/")


async def test_the_trusted_authority_vouches_for_no_public_host(site, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")

    with pytest.raises(BadFile, match="CERTIFICATE_VERIFY_FAILED"):
        await read_direct(site, [PUBLIC], trusted_ca=site.ca_file)


async def test_a_public_host_is_offered_only_the_p256_key_share(site):
    site.tls.set_ecdh_curve("prime256v1")
    assert await read_direct(site, [PUBLIC]) == b"data"

    site.tls.set_ecdh_curve("X25519")
    with pytest.raises(Unavailable):
        await read_direct(site, [PUBLIC])


async def test_only_the_exact_trusted_origin_may_be_private(mirror):
    mirror.routes[URL] = b"data"

    async def read(origin):
        settings = HttpSettings(trusted_origins=origin, trusted_ca=mirror.ca_file)
        async with Client(settings, network=resolving(Loopback(mirror.port), ["127.0.0.1"])) as client:
            return await client.read(mirror.url_for(URL), within=mirror.url, limit=1000)

    assert await read(f"https://other.test, {mirror.url}/") == b"data"
    with pytest.raises(BadFile, match="ANP_TRUSTED_ORIGINS"):
        await read("https://localhost")


@pytest.mark.parametrize("origin", ["http://a.test", "a.test", "https://a.test/path", "https://*.a.test"])
def test_a_trusted_origin_must_be_an_exact_https_origin(origin):
    with pytest.raises(ValidationError, match="https://HOST"):
        HttpSettings(trusted_origins=origin)


async def test_behind_a_proxy_the_allowlist_and_the_limits_hold(site, monkeypatch):
    tunnels = []

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(4096):
                writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        tunnels.append((await reader.readuntil(b"\r\n\r\n")).split()[1])
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", site.network.port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        assert await read_direct(site) == b"data"
        site.answer = b"HTTP/1.1 302 Found\r\nLocation: https://other.test/\r\nContent-Length: 0\r\n\r\n"
        with pytest.raises(BadFile, match="not an address under"):
            await read_direct(site)
        site.answer = b"HTTP/1.1 200 OK\r\n\r\n" + b"x" * 1001
        with pytest.raises(BadFile, match="larger than the limit"):
            await read_direct(site)
    assert tunnels == [b"source.test:443"] * 3


async def test_an_unusable_proxy_is_named_without_its_password(site, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "ftp://user:secret@127.0.0.1")

    with pytest.raises(BadFile, match="HTTPS_PROXY") as caught:
        await read_direct(site)
    assert "secret" not in str(caught.value)


def test_a_trusted_authority_that_is_no_certificate_is_named_at_start(tmp_path):
    (tmp_path / "ca.pem").write_text("not a certificate")

    with pytest.raises(ValidationError, match="PEM"):
        HttpSettings(trusted_ca=tmp_path / "ca.pem")


async def test_requests_name_the_release_or_the_operators_own_user_agent(mirror, read, monkeypatch):
    mirror.routes[URL] = b"data"
    await read()
    monkeypatch.setenv("ANP_USER_AGENT", "prices/2 (ops@example.org) ")
    await read()

    sent = [request.headers["user-agent"] for request in mirror.requests]
    assert sent == [f"anp-ingest/{version('anp-ingest')}", "prices/2 (ops@example.org)"]


@pytest.mark.parametrize("text", ["preços/2", "one\r\ntwo", " "])
def test_a_user_agent_that_no_request_could_carry_is_refused_at_start(text):
    with pytest.raises(ValidationError, match="one line"):
        HttpSettings(user_agent=text)


async def test_offline_nothing_is_requested(mirror, read):
    with pytest.raises(BadFile, match="offline"):
        await read(offline=True)
    assert mirror.requests == []


async def test_a_mirror_without_its_authority_is_refused_with_the_setting_to_use(read):
    with pytest.raises(BadFile, match="ANP_TRUSTED_CA"):
        await read(trusted_ca=None)


async def test_redirects_in_any_form_stay_on_the_mirror(mirror, read):
    hops = {"a.csv": "b", "b": f"{FOLDER}c", "c": mirror.url_for(f"{FOLDER}d")}
    mirror.routes = {FOLDER + name: Reply(status=302, headers={"Location": to}) for name, to in hops.items()}
    mirror.routes[f"{FOLDER}d"] = b"data"

    assert await read() == b"data"
    with pytest.raises(BadFile, match="may not"):
        await read(redirects=False)


@pytest.mark.parametrize(
    ("location", "code"),
    [
        ("https://other.test/files/a", "address-refused"),
        ("http://source.test/files/b", "address-refused"),
        ("../login", "address-refused"),
        ("https://[broken", "address-refused"),
        ("https://source.test:port/", "address-refused"),
        (URL, "download-failed"),
    ],
)
async def test_a_redirect_that_leaves_the_allowlist_or_loops_is_not_followed(mirror, read, location, code):
    mirror.routes[URL] = Reply(status=301, headers={"Location": location})

    with pytest.raises(BadFile) as caught:
        await read()
    assert caught.value.code == code
    assert {request.url for request in mirror.requests} == {URL}


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"x" * 1001),
        Reply(itertools.repeat(b"x" * 100)),
        Reply(gzip.compress(b"x" * 500_000), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["announced", "endless", "compressed"],
)
async def test_a_body_over_the_limit_is_refused(mirror, read, reply):
    mirror.routes[URL] = reply

    with pytest.raises(BadFile) as caught:
        await read()
    assert caught.value.code == "limit-exceeded"


async def test_a_body_that_is_compressed_unasked_is_read_whole(mirror, read):
    body = b"0123456789" * 50_000
    mirror.routes[URL] = Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"})

    assert await read(limit=len(body)) == body


def broken_off():
    yield b"half"
    raise OSError


@pytest.mark.parametrize(
    "route",
    [
        Reply(b"whole body", cut_at=5),
        lambda _: Reply(broken_off()),
        Reply(gzip.compress(b"whole body")[:-6], headers={"Content-Encoding": "gzip"}),
        Reply(status=503),
    ],
    ids=["length", "chunks", "compressed", "busy"],
)
async def test_a_cut_off_or_busy_answer_is_tried_again_a_bounded_number_of_times(mirror, read, route):
    mirror.routes[URL] = route

    with pytest.raises(Unavailable):
        await read(http_attempts=3)
    assert len(mirror.requests) == 3


@pytest.mark.parametrize("status", [204, 206, 304, 403, 404])
async def test_a_lasting_answer_is_not_tried_again(mirror, read, status):
    mirror.routes[URL] = Reply(status=status)

    with pytest.raises(BadFile, match=f"answered {status}"):
        await read(http_attempts=3)
    assert len(mirror.requests) == 1


async def test_a_stall_and_an_endless_trickle_both_end(mirror, read):
    def drip(pause):
        while True:
            yield b"x"
            time.sleep(pause)

    mirror.routes[URL] = Reply(drip(5))
    with pytest.raises(Unavailable, match="sent nothing"):
        await read(stall_seconds=0.3)
    mirror.routes[URL] = Reply(drip(0.02))
    with pytest.raises(Unavailable, match="in all"):
        await read(download_seconds=0.3)


async def test_a_server_that_is_down_is_a_passing_fault(read):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable):
            await read(mirror=f"https://127.0.0.1:{bound.getsockname()[1]}")


async def test_retry_after_is_waited_out(mirror, read):
    replies = iter([Reply(status=429, headers={"Retry-After": "1"}), b"data"])
    mirror.routes[URL] = lambda _: next(replies)

    assert await read(http_attempts=2) == b"data"
    assert mirror.requests[1].at - mirror.requests[0].at >= 1


async def test_a_long_retry_after_ends_the_attempts(mirror, read):
    later = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    mirror.routes[URL] = Reply(status=503, headers={"Retry-After": later})

    with pytest.raises(Unavailable) as caught:
        await read(http_attempts=3)
    assert 3000 < caught.value.retry_after <= 3600
    assert len(mirror.requests) == 1
