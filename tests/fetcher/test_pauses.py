"""A host that answers with a long Retry-After. Time passes by moving the fetcher's own records back."""

import threading
from datetime import date, timedelta

import pytest

from anp_cli.generator import Reply, station_workbook, stations, survey, weekly_url
from anp_contracts.sources import Kind

WEEKS = [date(2024, 6, 2) + timedelta(weeks=number) for number in range(3)]
FILES = {weekly_url(week): station_workbook(survey(stations(10), week)) for week in WEEKS}
FIRST, SECOND, THIRD = FILES
BUSY = Reply(status=503, headers={"Retry-After": "3600"})


@pytest.fixture
def line_up(stack, mirror, announce):
    def line_up(*urls):
        """The first gets its answer only when all are in the line."""
        gate, reply, import_ids = threading.Event(), mirror.routes[urls[0]], []
        mirror.routes[urls[0]] = lambda _: gate.wait(60) and reply
        for url in urls:
            import_ids.append(announce(url, Kind.WEEKLY_STATIONS))
            stack.wait_for(
                lambda: stack.sql("SELECT FROM ops.downloads WHERE import_id = $1", import_ids[-1])
            )
        gate.set()
        stack.settle()
        return import_ids

    return line_up


def age(stack, hours):
    stack.sql("UPDATE fetcher.waiting SET paused_since = paused_since - $1::interval", timedelta(hours=hours))


@pytest.fixture
def wait_out(stack, mirror):
    """The pause ends after so many hours, and the fetcher asks again by itself."""

    def wait_out(hours):
        asked = len(mirror.requests)
        age(stack, hours)
        stack.sql("UPDATE fetcher.hosts SET free_at = now()")
        stack.wait_for(lambda: len(mirror.requests) > asked)
        stack.settle()

    return wait_out


def test_paused_downloads_keep_their_places_spend_no_attempt_and_go_on(
    stack, mirror, line_up, wait_out, ended
):
    mirror.routes[FIRST] = BUSY
    waiting = line_up(FIRST, SECOND)
    # The stack gives a message three attempts.
    wait_out(1)
    wait_out(46)

    assert [stack.outcome(each) for each in waiting] == ["running", "running"]
    assert len(stack.sql("SELECT FROM ops.downloads WHERE paused_until > now()", role="operator")) == 2
    mirror.routes.update(FILES)
    wait_out(1)

    assert [ended(each)["outcome"] for each in waiting] == ["published", "published"]
    assert [request.url for request in mirror.requests] == [FIRST] * 4 + [SECOND]
    assert not stack.sql("SELECT FROM runtime.dead_letters")


def test_a_host_that_pauses_for_ever_fails_all_that_have_waited_two_days(
    stack, mirror, line_up, wait_out, ended
):
    mirror.routes.update(dict.fromkeys(FILES, BUSY))
    early = line_up(FIRST, SECOND)
    age(stack, 47)
    [late] = line_up(THIRD)

    wait_out(2)

    for error in (ended(each)["error"] for each in early):
        assert error["code"] == "download-failed"
        assert "www.gov.br has kept asking for a pause (Retry-After) for over 48 hours" in error["message"]
    assert stack.outcome(late) == "running"
    assert not stack.sql("SELECT FROM runtime.dead_letters")


def test_a_line_that_moves_between_pauses_fails_nothing(stack, mirror, line_up, wait_out):
    mirror.routes.update(dict.fromkeys(FILES, BUSY))
    waiting = line_up(FIRST, SECOND)
    mirror.routes[FIRST] = FILES[FIRST]

    wait_out(49)

    stack.wait_for(lambda: stack.outcome(waiting[0]) == "published")
    assert (mirror.requests[-1].url, stack.outcome(waiting[1])) == (SECOND, "running")


def test_a_replayed_download_that_is_paused_waits_in_line_and_still_ends(
    stack, mirror, line_up, wait_out, ended
):
    mirror.routes[FIRST] = Reply(status=500)
    [import_id] = line_up(FIRST)
    stack.wait_for(lambda: stack.outcome(import_id) == "stuck" and not stack.sql("SELECT FROM ops.downloads"))
    mirror.routes[FIRST] = BUSY

    stack.json("dlq", "replay", "--all", "--by", "Operator", "--reason", "The host is back")
    stack.settle()
    assert stack.outcome(import_id) == "running"
    wait_out(49)

    assert ended(import_id)["error"]["code"] == "download-failed"
