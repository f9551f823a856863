"""The HTTP provider, stood in for by a server on loopback."""

import json
import re
import time
from collections import Counter
from dataclasses import replace

import pytest

from anp_cli import generator as g
from anp_contracts.messages.locations import ReviewLocation
from anp_contracts.stations import station_id
from anp_runtime.database import create_pool
from anp_runtime.operator import ask
from tests.geocoder.conftest import BY, in_recife, visit

SEARCH = "https://nominatim.example/search"
QUOTA = 20


@pytest.fixture(scope="module")
def provided(session_stack):
    settings = {
        "ANP_OFFLINE": 0,
        "ANP_NOMINATIM_URL": "https://nominatim.example/",
        "ANP_NOMINATIM_KEY": "hush-hush",
        "ANP_NOMINATIM_PER_SECOND": QUOTA,
        "ANP_NOMINATIM_TIMEOUT_SECONDS": 2,
        "ANP_BACKOFF_SECONDS": 0,
        "ANP_HTTP_ATTEMPTS": 2,
    }
    session_stack.wipe()
    with g.Mirror() as mirror, session_stack.configured("geocoder", **mirror.env, **settings):
        yield mirror
        session_stack.wipe()


@pytest.fixture
def provider(provided, stack):
    provided.requests.clear()
    return provided


def street_of(request):
    return int(re.search(r"RUA (\d+)", request.query["street"])[1])


def house(request, **changes):
    address = {"house_number": "100", "road": f"Rua {street_of(request)} de Março", "city": "Recife"}
    place = {"lat": str(-8 - street_of(request) / 1000), "lon": "-34.9", "place_rank": 30, "address": address}
    return place | changes


def test_three_replicas_keep_to_one_quota_and_send_no_address_twice(atlas, provider):
    provider.routes[SEARCH] = lambda request: json.dumps([house(request)] * (street_of(request) % 2)).encode()
    stations = in_recife(90)
    tenants = [replace(station, street=stations[n].street) for n, station in enumerate(stations[80:])]
    atlas.stack.scale(geocoder=3)
    try:
        atlas.load(g.registry_csv(stations[:80] + tenants[:5]))
        atlas.load(g.registry_csv(stations[:80] + tenants))
        exported = atlas.stack.metrics("geocoder")
    finally:
        atlas.stack.scale(geocoder=1)
    assert Counter(map(street_of, provider.requests)) == Counter(range(1, 81))
    times = [request.at for request in provider.requests]
    # A request may be late for its turn, and is never early. Three quotas would take a third of the time.
    assert max(times) - min(times) > 79 / QUOTA - 0.8
    sent = [
        sum(map(float, re.findall(r"^anp_geocoding_requests_total\S+ (\S+)", text, re.M)))
        for text in exported
    ]
    assert len(sent) == 3
    assert all(sent)
    assert f"anp_geocoding_quota_per_second {QUOTA}" in exported[0]
    assert atlas.coverage() == {"address": 45, "unknown": 45}
    assert "OpenStreetMap" in atlas.rows("directory.locations", stations[0])[0]["attribution"]


def test_only_the_asked_house_is_of_address_quality(atlas, provider):
    def answer(request):
        places = {
            1: [house(request)],
            2: [house(request, address={"house_number": "900"})],
            3: [house(request, place_rank=16, address={})],
            4: [house(request), house(request, lon="-34.95")],
            5: [house(request, address={"house_number": "100", "town": "Olinda"})],
        }
        return json.dumps(places[street_of(request)]).encode()

    provider.routes[SEARCH] = answer
    atlas.load(g.registry_csv(stations := in_recife(5)))
    found = [atlas.candidates(station)["nominatim"]["match"] for station in stations]
    assert found == ["number", "street", "centroid", "ambiguous", "centroid"]
    assert atlas.coverage() == {"address": 1, "approximate": 4}
    assert "FICTICIO" not in str([request.url for request in provider.requests])


def test_a_failing_provider_is_retried_a_few_times_and_its_failure_is_no_miss(atlas, provider):
    def answer(request):
        first = sum(street_of(each) == 1 for each in provider.requests) == 1
        if street_of(request) == 1:
            return (
                g.Reply(status=429, headers={"Retry-After": "1"})
                if first
                else json.dumps([house(request)]).encode()
            )
        if street_of(request) == 2:
            time.sleep(2.5)
        return b"<html>" if street_of(request) == 3 else g.Reply(status=503)

    provider.routes[SEARCH] = answer
    atlas.load(g.registry_csv(in_recife(4)))
    assert Counter(map(street_of, provider.requests)) == {1: 2, 2: 2, 3: 1, 4: 2}
    assert atlas.coverage() == {"address": 1, "unknown": 3}
    assert atlas.stack.sql("SELECT failing FROM ops.location_backlog")[0][0] == 3
    assert provider.requests[0].query["key"] == "hush-hush"
    assert "hush-hush" not in atlas.stack.logs("geocoder") + str(atlas.stack.sql("TABLE geocoder.lookups"))


def test_pending_work_stands_in_the_queue_and_a_review_overtakes_it(atlas, provider):
    def slow(_request):
        time.sleep(1)
        return b"[]"

    provider.routes[SEARCH] = slow
    stack, stations = atlas.stack, in_recife(200)
    stack.import_files(atlas.file(g.registry_csv(stations)))
    stack.wait_for(
        lambda: stack.sql("SELECT FROM ops.replicas WHERE service = 'geocoder' AND queue_depth > 30")
    )
    before = len(provider.requests)
    command = ReviewLocation(station_id=station_id(stations[0].cnpj), evidence=[visit(stations[0])], **BY)

    async def review():
        async with create_pool(stack.url("operator"), 1) as pool, pool.acquire() as db:
            return await ask(db, stack.broker_url("operator"), command)

    assert "reviewed" in stack.run(review())
    assert len(provider.requests) - before < 30
    stack.sql("DELETE FROM geocoder.lookups")
