"""A real webhook on loopback hears of each trouble once, from two replicas of the API."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from anp_api.notifier import LOOK_SECONDS, PATIENCE_SECONDS, Notifier, compose
from anp_cli import generator as g
from anp_readmodel.concerns import Concern
from anp_runtime.database import NoConnection, create_pool
from anp_runtime.notifications import NotifySettings
from anp_runtime.settings import ServiceSettings
from anp_runtime.work import Context
from tests.feeding import feed, feed_together, week
from tests.harness import free_port

STATIONS = g.stations(60)


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not self.server.down:
            self.server.heard.append(message)
        self.send_response(503 if self.server.down else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def webhook(session_stack):
    session_stack.wipe()
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.heard, server.down = [], False
        server.url = f"json://127.0.0.1:{server.server_port}/s3cret"
        Thread(target=server.serve_forever, daemon=True).start()
        with session_stack.configured(
            "api", ANP_NOTIFY_URL=server.url, ANP_CONSOLE_URL="https://anp.example"
        ):
            session_stack.scale(api=2)
            yield server
            session_stack.scale(api=1)
        server.shutdown()


@pytest.fixture
def only_message(webhook, stack):
    """The message that comes, once it is clear that no second one follows."""
    webhook.heard.clear()

    def only_message():
        stack.wait_for(lambda: webhook.heard)
        time.sleep(2 * LOOK_SECONDS)
        [message] = webhook.heard
        webhook.heard.clear()
        return message

    return only_message


def workbook(number, stations=60):
    return g.station_workbook(g.survey(STATIONS[:stations], week(number)))


def test_a_held_week_is_one_message_with_its_cause_and_a_link(stack, only_message):
    feed(stack, workbook(0))
    held = feed(stack, workbook(1, 30))
    feed(stack, workbook(1, 30))

    message = only_message()

    assert message["title"] == f"anp-ingest: held: weekly-stations/{week(1)}"
    assert held["doubts"][0]["message"] in message["message"]
    assert f"https://anp.example/console/imports/{held['import_id']}" in message["message"]


def test_a_backfill_is_one_digest_that_quotes_no_cell_and_outlasts_a_webhook_that_is_down(
    stack, webhook, only_message
):
    webhook.down = True
    files = [
        workbook(0),
        *(workbook(number, 30) for number in range(1, 8)),
        g.history_csv(g.survey(STATIONS, week(0))).replace(b"Bandeira", b"SEGREDO"),
    ]
    results = feed_together(stack, *files)
    stack.wait_for(lambda: "Notifications do not arrive" in stack.anp("status").stdout)
    webhook.down = False

    message = only_message()

    assert message["title"] == "anp-ingest: 7 held, 1 failed"
    assert message["message"].startswith("Of 9 imports: 7 held, 1 failed, 1 published.")
    assert "Held: 2 more." in message["message"]
    assert "SEGREDO" in results[-1]["error"]["message"]
    assert "SEGREDO" not in message["message"]
    assert "s3cret" not in stack.logs("api")
    assert not stack.sql("TABLE ops.unreached_addresses")


def test_a_stuck_import_and_prices_that_go_stale_are_told(stack, only_message):
    feed(stack, workbook(0))
    with stack.failing("resolver", "rows.parsed"):
        feed(stack, workbook(1))
    stuck = only_message()
    assert "The resolver gave up on its message (RaiseError)." in stuck["message"]
    assert "SECRETO" not in stuck["message"]

    stack.sql("UPDATE publisher.revisions SET published_at = published_at - interval '2 days'")

    assert only_message()["title"] == "anp-ingest: stale: The prices are old"


def test_the_command_sends_a_test_or_says_that_it_could_not(stack, webhook):
    env = {"ANP_NOTIFY_URL": webhook.url}
    assert stack.anp("notify", env=env).stdout == "Address 1: sent.\n"
    assert webhook.heard[-1]["title"] == "anp-ingest: a test"
    done = stack.anp("notify", env={"ANP_NOTIFY_URL": f"json://127.0.0.1:{free_port()} {webhook.url}"})
    assert done.returncode == 1
    assert done.stdout.endswith("did not take the message.\nAddress 2: sent.\n")


def test_a_files_name_mentions_nobody_and_keeps_no_cpf():
    title, body = compose(
        [Concern("failed", "@everyone <!channel> 111.444.777-35.csv", "It failed.")], None, ""
    )
    assert not set("@<>") & set(title + body)
    assert "444" not in title + body


async def test_a_database_that_stays_down_is_told_once(webhook, monkeypatch, tmp_path):
    monkeypatch.setitem(PATIENCE_SECONDS, "database", 0)
    nowhere = f"postgresql://nobody@127.0.0.1:{free_port()}/anp"
    settings = ServiceSettings(database_url=nowhere, broker_url="unused", blob_url=tmp_path.as_uri())
    notifier = Notifier(NotifySettings(notify_url=webhook.url))
    webhook.heard.clear()

    async with create_pool(nowhere, 1) as pool:
        for _ in range(2):
            with pytest.raises(NoConnection):
                await notifier.tell(Context("api", settings, pool, None, None))

    assert [each["title"] for each in webhook.heard] == ["anp-ingest: the database is down"]
