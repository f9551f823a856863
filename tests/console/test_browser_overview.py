"""The overview's troubles, in headless Chromium with no JavaScript."""

from anp_cli import generator as g
from anp_contracts.messages.dead_letters import DiscardDeadLetters
from tests.console.person import NAME
from tests.console.test_browser import signed_in
from tests.feeding import command, feed, week


def test_a_person_sees_each_trouble_and_dismisses_some(browser, stack):
    for number in (0, 3):
        feed(stack, g.station_workbook(g.survey(g.stations(30), week(number))))
    feed(stack, b"<html>")
    page = signed_in(browser, stack, java_script_enabled=False)
    assert page.locator(".todo .badge").all_inner_texts() == ["Failed", "Stale", "Missing"]
    assert "Broker Ready" in " ".join(page.inner_text("#services").split())

    page.get_by_text("Dismiss what nobody will mend").click()
    page.get_by_label("Failed: file").check()
    page.get_by_label("Missing: 2 weeks are missing").check()
    page.get_by_label("Reason").fill("Not ours")
    page.get_by_role("button", name="Dismiss").click()

    assert page.locator(".todo .badge").all_inner_texts() == ["Stale"]
    page.get_by_role("link", name="Activity").click()
    assert NAME in page.get_by_role("row").filter(has_text="The failure of file").inner_text()


def test_the_overview_shows_a_low_disk(browser, stack):
    with stack.configured("geocoder", ANP_MIN_FREE_BYTES="1000 TB"):
        page = signed_in(browser, stack, java_script_enabled=False)
        assert "The disk is nearly full" in page.inner_text(".todo")


def test_a_person_replays_a_discarded_publication_and_its_points_load(browser, stack):
    with stack.failing("geocoder", "revision.published"):
        feed(stack, g.api_page([g.api_record(each) for each in g.stations(5)]))
        [(letter,)] = stack.wait_for(lambda: stack.sql("SELECT letter_id FROM ops.dead_letters"))
    command(stack, DiscardDeadLetters, service="geocoder", letter_ids=[letter])
    page = signed_in(browser, stack, java_script_enabled=False)

    page.get_by_role("listitem").filter(has_text="Behind").get_by_role("link").click()
    page.get_by_label("Reason").fill("It is mended")
    page.get_by_role("button", name="Replay").click()

    assert "1 replayed" in page.get_by_role("status").inner_text()
    stack.wait_for(
        lambda: stack.sql("SELECT FROM ops.steps WHERE service = 'geocoder' AND topic = 'revision.published'")
    )
    stack.wait_for(lambda: stack.sql("SELECT FROM directory.locations WHERE latitude IS NOT NULL"))
