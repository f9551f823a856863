"""The console in headless Chromium."""

from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from anp_cli import generator as g
from anp_contracts.stations import station_id
from tests.console.person import NAME
from tests.feeding import feed, feed_together, look, week


def signed_in(browser, stack, path="/", **options):
    page = browser.new_page(**options)
    page.goto(f"{stack.api_url}/console{path}")
    page.get_by_label("Your name").fill(NAME)
    page.get_by_label("Password").fill(stack.console_password)
    page.get_by_role("button", name="Sign in").click()
    return page


def test_a_person_approves_the_held_real_week_without_javascript_and_sees_it_published(
    browser, stack, real_data
):
    files = sorted(real_data.glob("weekly/revendas_lpc_2024-*"))[-4:]
    results = feed_together(stack, *(path.read_bytes() for path in files))
    assert [each["outcome"] for each in results] == ["published", "held", "held", "held"]

    page = signed_in(browser, stack, java_script_enabled=False)
    page.get_by_role("link", name="weekly-stations/2024-06-30").click()
    assert "fewer rows than weekly-stations/2024-06-23" in page.inner_text("main")
    assert page.get_by_role("region", name="Municipalities that vanished").is_visible()
    page.get_by_label("Reason").fill("ANP cut its sample")
    page.get_by_role("button", name="Approve and publish").click()

    assert "Published weekly-stations/2024-06-30" in page.get_by_role("status").inner_text()
    assert page.inner_text("h1 + .badge") == "Published"
    assert NAME in page.get_by_role("region", name="Decisions").inner_text()
    page.get_by_role("link", name="Review").click()
    assert "Nothing is held" in page.inner_text("main")
    [(shown,)] = stack.sql("SELECT count(*) FROM official.prices", role="reader")
    assert shown == sum(each["rows"]["accepted"] for each in results)


def test_on_a_phone_a_station_named_as_a_script_stays_text_and_no_page_overflows_or_breaks_the_policy(
    browser, stack
):
    name = "<script>document.title='ran'</script>"
    first, *others = g.stations(30)
    stations = [replace(first, legal_name=name, trade_name="=1+1"), *others]
    feed(stack, g.station_workbook(g.survey(stations, week(0))))
    held = feed(stack, g.station_workbook(g.survey(stations[:5], week(1))))
    # With the policy off, only the escaping stands between the name and the browser.
    page = signed_in(browser, stack, f"/stations/{station_id(first.cnpj)}", bypass_csp=True)
    assert page.get_by_text(name).first.is_visible()
    assert page.title() == "=1+1 · anp-ingest"

    page, complaints = signed_in(browser, stack, viewport={"width": 360, "height": 700}), []
    page.on("console", lambda message: complaints.append(message.text))
    for path in ("/", "/imports", f"/imports/{held['import_id']}", f"/stations/{station_id(first.cnpj)}"):
        page.goto(f"{stack.api_url}/console{path}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    assert complaints == []


def test_a_page_on_another_port_cannot_post_for_the_person_even_with_their_token(browser, stack, tmp_path):
    held = feed(stack, g.station_workbook(g.survey(g.stations(3), week(0))), stage_only=True)
    page = signed_in(browser, stack, f"/imports/{held['import_id']}")
    token = page.locator("[name=token]").first.input_value()
    (tmp_path / "index.html").write_text(
        f'<form method=post action="{page.url}"><input name=token value="{token}">'
        "<input name=reason value=forged><button name=action value=approve>Win</button></form>"
    )
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as other:
        Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        page.click("button")
        other.shutdown()
    assert "sent from another site" in page.inner_text("main")
    assert look(stack, held["import_id"])["outcome"] == "held"
