import asyncio
import hashlib
import json
import ssl
import threading
from contextlib import contextmanager
from datetime import date, timedelta

import pytest
import trustme

from anp_cli.generator import Reply, station_workbook, stations, survey, weekly_listing, weekly_url
from anp_contracts.sources import CATALOGUE, Kind
from anp_contracts.sources.cnefe import CNEFE_FILES
from anp_contracts.sources.fuel_registry import FUEL_REGISTRY
from anp_contracts.sources.weekly import WEEKLY_LISTING
from anp_fetcher.download import download
from anp_fetcher.settings import FetcherSettings
from anp_fetcher.turns import Pace
from anp_runtime.blobs import Blobs
from anp_runtime.database import create_pool
from anp_runtime.http import Unavailable

WEEK = date(2024, 6, 2)
URL = weekly_url(WEEK)
FIRST, SECOND = (station_workbook(survey(stations(10), WEEK, seed)) for seed in (0, 1))
PAGE = b"\n<!DOCTYPE html><html><body>Em manutencao</body></html>"


@pytest.fixture
def fetch(mirror, announce, ended):
    def fetch(route, url=URL, kind=Kind.WEEKLY_STATIONS):
        mirror.routes[url] = route
        return ended(announce(url, kind))

    return fetch


@pytest.fixture
def discover(stack, mirror):
    def discover(route):
        mirror.routes.update({WEEKLY_LISTING: weekly_listing([WEEK], summaries=False), URL: route})
        return json.loads(stack.anp("discover", "--json").stdout)

    return discover


@contextmanager
def broken_resolver(stack):
    stack.sql("ALTER TABLE resolver.evidence ADD CONSTRAINT broken CHECK (false) NOT VALID")
    try:
        yield
    finally:
        stack.sql("ALTER TABLE resolver.evidence DROP CONSTRAINT broken")


def decide(stack, *command):
    stack.json(*command, "--by", "Operator", "--reason", "Checked")
    stack.settle()


def current(stack):
    return {row["revision_id"] for row in stack.sql("SELECT revision_id FROM official.prices")}


def test_a_download_is_archived_under_its_own_address_and_published(stack, fetch):
    assert fetch(FIRST)["outcome"] == "published"

    [row] = stack.sql("SELECT * FROM ops.archive", role="operator")
    assert (row["url"], row["sha256"], row["size"]) == (URL, hashlib.sha256(FIRST).hexdigest(), len(FIRST))
    assert row["discovered_at"] < row["fetched_at"]


def test_validators_spare_the_download_and_an_error_page_does_not_replace_them(mirror, fetch):
    modified = "Sun, 09 Jun 2024 10:00:00 GMT"
    fetch(Reply(FIRST, headers={"ETag": '"one"', "Last-Modified": modified}))
    assert fetch(Reply(PAGE, headers={"ETag": '"page"'}))["error"]["code"] == "not-a-data-file"

    assert fetch(Reply(status=304))["outcome"] == "unchanged"
    asked = mirror.requests[-1].headers
    assert (asked["if-none-match"], asked["if-modified-since"]) == ('"one"', modified)


def test_an_address_that_goes_back_to_earlier_bytes_takes_the_pointer_back(stack, fetch):
    first, second = fetch(FIRST), fetch(SECOND)
    assert second["supersedes"] == first["revision_id"]

    assert fetch(FIRST)["outcome"] == "published"
    assert current(stack) == {first["revision_id"]}


def test_a_replay_does_not_publish_bytes_that_their_address_has_withdrawn(stack, fetch):
    first = fetch(FIRST)
    with broken_resolver(stack):
        assert fetch(SECOND)["outcome"] == "stuck"
    assert fetch(FIRST)["outcome"] == "unchanged"

    decide(stack, "dlq", "replay", "--all")

    assert len(stack.sql("SELECT FROM official.revisions")) == 2
    assert current(stack) == {first["revision_id"]}


def test_a_discovered_file_is_replayed_from_the_fetcher_and_from_the_archive_then_found_unchanged(
    stack, mirror, discover
):
    stuck = discover(Reply(status=500))
    assert stuck["outcome"] == "stuck"
    mirror.routes[URL] = FIRST
    with broken_resolver(stack):
        decide(stack, "dlq", "replay", "--all")
    assert [letter["service"] for letter in stack.json("dlq", "list")] == ["resolver"]
    mirror.requests.clear()

    decide(stack, "dlq", "replay", "--all")

    assert (stack.outcome(stuck["import_id"]), mirror.requests) == ("published", [])
    data = stack.fingerprint()
    assert discover(FIRST)["outcome"] == "unchanged"
    assert stack.fingerprint() == data


def test_a_rolled_back_download_stays_back_until_its_address_serves_other_bytes(stack, fetch, discover):
    first = fetch(FIRST)
    prices = stack.fingerprint()["prices"]
    second = discover(SECOND)
    assert second["outcome"] == "published"

    decide(stack, "revisions", "rollback", second["revision_id"])

    assert stack.fingerprint()["prices"] == prices
    assert discover(SECOND)["outcome"] == "unchanged"
    assert current(stack) == {first["revision_id"]}
    third = fetch(station_workbook(survey(stations(10), WEEK, 2)))
    assert (third["outcome"], third["supersedes"]) == ("published", first["revision_id"])
    assert fetch(SECOND)["outcome"] == "held"
    assert current(stack) == {third["revision_id"]}


@pytest.mark.parametrize("junk", [PAGE, b"Service Unavailable"])
def test_an_address_that_recovers_from_junk_has_not_changed(stack, fetch, tmp_path, junk):
    fetch(FIRST)
    (tmp_path / "corrected.xlsx").write_bytes(SECOND)
    [corrected] = stack.import_files(tmp_path / "corrected.xlsx")

    assert fetch(junk)["outcome"] == "failed"
    assert fetch(FIRST)["outcome"] == "unchanged"
    assert set(map(str, current(stack))) == {corrected["revision_id"]}


def test_passing_faults_end_in_one_whole_file(stack, mirror, fetch):
    replies = iter([Reply(FIRST, cut_at=100), Reply(status=429, headers={"Retry-After": "1"}), PAGE, FIRST])

    assert fetch(lambda _: next(replies))["outcome"] == "published"
    assert [row["size"] for row in stack.sql("SELECT size FROM ops.archive")] == [len(FIRST)]
    # The second request was a delivery's last attempt, so the wait outlived that delivery.
    assert mirror.requests[2].at - mirror.requests[1].at >= 0.99


def test_a_download_that_is_always_cut_off_is_a_dead_letter_and_gives_up_its_turn(
    stack, mirror, announce, ended
):
    later = WEEK + timedelta(weeks=1)
    mirror.routes[URL] = Reply(FIRST, cut_at=len(FIRST) - 1)
    mirror.routes[weekly_url(later)] = station_workbook(survey(stations(10), later))

    cut, whole = (announce(url, Kind.WEEKLY_STATIONS) for url in mirror.routes)

    assert (ended(cut)["outcome"], ended(whole)["outcome"]) == ("stuck", "published")
    assert [row["import_id"] for row in stack.sql("SELECT import_id FROM ops.archive")] == [whole]


@pytest.mark.parametrize(
    ("url", "route", "code"),
    [
        (URL, Reply(status=404), "download-failed"),
        (URL, Reply(status=302, headers={"Location": "https://other.test/a.xlsx"}), "address-refused"),
        (URL, b"PK\x03\x04" + bytes(200_000), "limit-exceeded"),
        (URL, b"a;b\n" * 100_001, "limit-exceeded"),
        ("https://other.test/a.xlsx", FIRST, "address-refused"),
    ],
    ids=["missing", "redirected", "large-zip", "large-text", "elsewhere"],
)
def test_a_lasting_fault_fails_the_import_at_once(stack, mirror, fetch, url, route, code):
    assert fetch(route, url)["error"]["code"] == code
    assert [request.url for request in mirror.requests] == ([URL] if url == URL else [])
    assert not stack.sql("SELECT FROM ops.archive UNION ALL SELECT FROM ops.dead_letters")


async def test_a_body_that_only_a_hang_up_ends_is_not_taken_for_whole(stack, tmp_path):
    async def serve(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\na;b\n1;2\n")
        writer.close()

    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls)
    origin = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    settings = FetcherSettings(mirror=origin, trusted_ca=tmp_path / "ca.pem", http_attempts=1)
    async with server, create_pool(stack.url("fetcher"), 1) as pool:
        with pytest.raises(Unavailable, match="no length"):
            await download(URL, None, settings, Pace(pool, CATALOGUE["weekly"], 0), Blobs(tmp_path.as_uri()))


def test_address_files_have_a_size_limit_of_their_own(fetch):
    large = b"PK\x03\x04" + bytes(500_000)

    assert fetch(large, f"{CNEFE_FILES}26_PE/2611606_RECIFE.zip", Kind.CNEFE)["size"] == len(large)


def test_a_long_line_of_downloads_holds_up_no_local_file_and_no_other_source(
    stack, mirror, announce, ended, tmp_path
):
    gate = threading.Event()
    urls = [weekly_url(WEEK - timedelta(weeks=n)) for n in range(40)]
    mirror.routes.update(dict.fromkeys(urls, lambda _: gate.wait(60) and Reply(status=404)))
    (tmp_path / "week.xlsx").write_bytes(FIRST)
    try:
        waiting = [announce(url, Kind.WEEKLY_STATIONS) for url in urls]
        assert stack.import_files(tmp_path / "week.xlsx")[0]["outcome"] == "published"
        assert ended(announce(FUEL_REGISTRY, Kind.FUEL_REGISTRY))["outcome"] == "failed"
        assert len(mirror.requests) == 2
    finally:
        gate.set()

    assert {ended(each)["outcome"] for each in waiting} == {"failed"}
    assert sorted(request.url for request in mirror.requests) == sorted([*urls, FUEL_REGISTRY])


def test_replicas_share_one_pace_for_a_host(stack, mirror, announce, ended):
    with stack.configured("fetcher", ANP_PACE_SECONDS=0.5):
        stack.scale(fetcher=2)
        try:
            links = [(URL, Kind.WEEKLY_STATIONS), (FUEL_REGISTRY, Kind.FUEL_REGISTRY)] * 3
            for import_id in [announce(*link) for link in links]:
                ended(import_id)
        finally:
            stack.scale(fetcher=1)

    # Six requests have five pauses between them. One is allowed for the first to be slow in arriving.
    assert mirror.requests[5].at - mirror.requests[0].at >= 4 * 0.5
