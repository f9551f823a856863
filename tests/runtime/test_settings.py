import pytest
from pydantic import ValidationError

from anp_api.public.settings import ApiSettings
from anp_cli.faults import explain
from anp_discovery.settings import DiscoverySettings
from anp_geocoder.settings import GeocoderSettings
from anp_runtime.settings import Environment, ServiceSettings

A, B = "https://a.test:8443", "https://b.test:8443"


class OtherSettings(Environment):
    sizes: list[int] | None = None
    text: str = ""


@pytest.fixture
def read(monkeypatch):
    def read(kind, name, text):
        monkeypatch.setenv(f"ANP_{name.upper()}", text)
        return getattr(kind(database_url="", broker_url="", blob_url=""), name)

    return read


@pytest.mark.parametrize(
    ("kind", "name", "text", "expected"),
    [
        (ApiSettings, "api_cors_origins", "*", ("*",)),
        (ApiSettings, "api_cors_origins", '["*"]', ("*",)),
        (ApiSettings, "api_cors_origins", "[]", ()),
        (ApiSettings, "api_cors_origins", "capacitor://localhost", ("capacitor://localhost",)),
        (ApiSettings, "api_cors_origins", f"{A}, {B},", (A, B)),
        (ServiceSettings, "retry_delays", "5", (5,)),
        (ServiceSettings, "retry_delays", "0.5,2", (0.5, 2)),
        (ServiceSettings, "retry_delays", " [0.5, 2]", (0.5, 2)),
        (DiscoverySettings, "trusted_origins", f"{A} {B}", (A, B)),
        (DiscoverySettings, "trusted_origins", f'["{A}", "{B}"]', (A, B)),
        (GeocoderSettings, "geocoder_municipalities", "2611606,3550308", ("2611606", "3550308")),
        (GeocoderSettings, "geocoder_municipalities", "[2611606]", ("2611606",)),
        (OtherSettings, "sizes", "1,2", [1, 2]),
        (OtherSettings, "text", "[a, b", "[a, b"),
    ],
)
def test_a_list_takes_commas_json_or_one_value(read, kind, name, text, expected):
    assert read(kind, name, text) == expected


@pytest.mark.parametrize(
    ("kind", "name", "text", "advice"),
    [
        (ApiSettings, "api_cors_origins", f"[{A}]", "commas"),
        (ApiSettings, "api_cors_origins", "a.test", "https://HOST"),
        (ApiSettings, "api_cors_origins", f"{A}/", "https://HOST"),
        (ApiSettings, "api_cors_origins", f"{A};{B}", "https://HOST"),
        (ApiSettings, "api_cors_origins", "https://*.a.test", "https://HOST"),
        (ServiceSettings, "retry_delays", "1,soon", "must be a number"),
        (ServiceSettings, "retry_delays", "[1,2", "commas"),
        (DiscoverySettings, "sources", '["nowhere"]', "no source 'nowhere'"),
    ],
)
def test_a_bad_list_is_named_with_advice(read, kind, name, text, advice):
    with pytest.raises(ValidationError) as caught:
        read(kind, name, text)
    assert explain(caught.value).startswith(f"ANP_{name.upper()}")
    assert advice in explain(caught.value)
