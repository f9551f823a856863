import ssl

import httpx
import pytest

from anp_cli import generator as g

URL = "https://source.example/file"


@pytest.fixture
def served():
    with g.Mirror() as mirror:
        trust = ssl.create_default_context(cafile=mirror.env["ANP_TRUSTED_CA"])
        with httpx.Client(verify=trust, trust_env=False) as client:
            yield mirror, lambda url: client.get(mirror.url_for(url))


def test_bytes_files_and_chunks_are_served_and_each_request_is_listed(served, tmp_path):
    mirror, get = served
    assert get(URL).status_code == 404
    (tmp_path / "file").write_bytes(b"abc")
    for route in (b"abc", tmp_path / "file", g.Reply([b"a", b"", b"bc"])):
        mirror.routes[URL] = route
        assert get(URL).content == b"abc"
    assert [request.url for request in mirror.requests] == [URL] * 4


def test_a_route_can_script_the_status_and_headers(served):
    mirror, get = served
    mirror.routes[URL] = lambda request: g.Reply(status=429, headers={"Retry-After": request.query["wait"]})
    response = get(f"{URL}?wait=7")
    assert (response.status_code, response.headers["retry-after"]) == (429, "7")


def test_a_body_can_be_cut_off(served):
    mirror, get = served
    mirror.routes[URL] = g.Reply(b"abcdef", cut_at=3)
    with pytest.raises(httpx.RemoteProtocolError, match="received 3 bytes, expected 6"):
        get(URL)


def test_the_resellers_route_filters_and_pages(served):
    mirror, get = served
    stations = g.stations(5, uf="PE") + g.stations(4, seed=1, uf="AC")
    mirror.routes[URL] = g.resellers_api([g.api_record(station) for station in stations], page_size=2)
    last = get(f"{URL}?uf=PE&numeropagina=3").json()
    assert [record["cnpj"] for record in last["data"]] == [stations[4].cnpj]
    assert (last["searchPageFilter"]["totalRegistro"], last["searchPageFilter"]["totalPagina"]) == (5, 3)
    assert get(f"{URL}?uf=SP").content == g.NO_RESULTS
