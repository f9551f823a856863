"""What the terminal shows of the faults that libraries and the operating system raise."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import polars as pl
import pytest
from obstore.store import LocalStore, S3Store

from anp_api.console.settings import ConsoleSettings
from anp_cli.faults import explain
from anp_runtime.settings import ServiceSettings

STORES = {"ANP_DATABASE_URL": "a", "ANP_BROKER_URL": "b", "ANP_BLOB_URL": "c"}


def said(attempt):
    try:
        attempt()
    except Exception as error:
        return explain(error)
    pytest.fail("it went well")


@pytest.mark.parametrize(
    ("kind", "name", "value", "rest"),
    [
        (ServiceSettings, "ANP_HTTP_PORT", "secret", "must be a whole number."),
        (ServiceSettings, "ANP_LOG_LEVEL", "loud", "must be debug, info, warning or error."),
        (ServiceSettings, "ANP_OFFLINE", "a\nb", "must be true or false."),
        (ServiceSettings, "ANP_RETRY_DELAYS", "0,-1", "must be more than 0."),
        (
            ConsoleSettings,
            "ANP_CONSOLE_PROXIES",
            "proxy.test",
            "must be an IP address, or a network such as 10.0.0.0/24.",
        ),
        (
            ConsoleSettings,
            "ANP_CONSOLE_NAME_HEADER",
            "X-User",
            "is not valid: set ANP_CONSOLE_PROXIES too, to the addresses of the proxies that may send it.",
        ),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_its_variable(monkeypatch, kind, name, value, rest):
    for variable, text in (STORES | {name: value}).items():
        monkeypatch.setenv(variable, text)
    assert said(kind) == f"{name} {rest}"


def test_a_fault_of_a_file_is_told_alike_whichever_library_met_it(tmp_path):
    (file := tmp_path / "a file").touch()
    frame = pl.DataFrame({"a": [1]})
    below = f"Cannot use {file}/x: a part of its path is a file, where a folder is needed. Check the path."
    assert said((file / "x").touch) == below
    assert said(lambda: frame.write_parquet(file / "x")) == below
    assert said(lambda: LocalStore(tmp_path).put("a file/x", b"")) == below
    assert said(lambda: LocalStore(tmp_path).get("x")) == (
        f"Cannot use {tmp_path}/x: it, or the folder for it, does not exist. Check the path."
    )
    assert said(lambda: LocalStore(file, mkdir=True)) == (
        "Cannot use a file or folder: a file of that name is in the way. Move that file, or choose another path."
    )
    assert "its disk is full. Free some space" in explain(OSError("No space left on device (os error 28)"))


@pytest.mark.parametrize(("status", "advice"), [(403, "refused this account"), (400, "Check ANP_BLOB_URL")])
def test_a_refusal_by_s3_is_one_line_with_advice(status, advice):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        account = {"access_key_id": "a", "secret_access_key": "b", "region": "here"}
        endpoint = f"http://127.0.0.1:{server.server_port}"
        store = S3Store("anp", endpoint=endpoint, client_options={"allow_http": True}, **account)
        [line] = said(lambda: store.get("x")).splitlines()
        server.shutdown()
    assert advice in line


def test_a_lost_connection_with_no_text_has_no_empty_brackets():
    assert explain(TimeoutError()).startswith("Lost the connection. ")
