"""What `anp status` and a backfill tell a person."""

import json
from datetime import date, timedelta

from anp_cli import generator as g
from anp_contracts.vocabulary import survey_week
from anp_readmodel.status import missing_weeks
from tests.feeding import feed, week

BY = ("--by", "Operator", "--reason", "ANP never sent it")
STATIONS = g.stations(60)
RECENT = survey_week(date.today() - timedelta(days=10))  # noqa: DTZ011


def workbook(sunday, stations=STATIONS):
    return g.station_workbook(g.survey(stations, sunday))


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def checked(stack):
    done = stack.anp("status", "--check", "--json")
    return done.returncode, [each["kind"] for each in json.loads(done.stdout)["concerns"]]


def test_old_prices_and_missing_weeks_need_a_person_until_they_are_mended_or_dismissed(stack):
    assert checked(stack) == (0, [])
    for number in (0, 4):
        feed(stack, workbook(week(number)))

    shown = stack.anp("status")
    assert (shown.returncode, checked(stack)) == (0, (3, ["stale", "missing"]))
    assert (
        f"3 weeks are missing  No published file has the weeks from {week(1)} to {week(3)}." in shown.stdout
    )
    assert f"ended {(date.today() - week(4)).days - 6:,} days ago" in shown.stdout  # noqa: DTZ011

    feed(stack, workbook(RECENT))
    assert checked(stack) == (3, ["missing", "missing"])
    assert stack.json("dismiss", week(1), *BY) == stack.json("dismiss", week(1), *BY)
    assert checked(stack) == (3, ["missing"])
    stack.json("dismiss", "missing", *BY)
    feed(stack, workbook(week(2)))
    assert checked(stack) == (0, [])
    assert "Nothing that can be dismissed matches 'held'" in stack.anp("dismiss", "held", *BY).stderr


def test_a_week_that_is_held_or_was_never_surveyed_is_not_missing():
    excused = [(week(2), week(2) + timedelta(days=6))]
    assert missing_weeks([week(0), week(5)], excused) == [
        {"first_week": week(1), "last_week": week(1), "weeks": 1},
        {"first_week": week(3), "last_week": week(4), "weeks": 2},
    ]


def test_a_service_that_is_down_is_unhealthy(stack):
    stack.scale(geocoder=0)
    try:
        assert checked(stack) == (1, ["down"])
    finally:
        stack.scale(geocoder=1)


def test_a_failure_stays_until_its_own_file_is_mended_or_it_is_dismissed(stack, tmp_path):
    def failed():
        return {each["import_id"] for each in stack.json("status")["failed"]}

    cut, junk = saved(tmp_path / "a/week.xlsx", workbook(RECENT)[:500]), saved(tmp_path / "junk.csv", b"junk")
    first, second = (each["import_id"] for each in stack.import_files(cut, junk))
    stack.sql("UPDATE publisher.imports SET started_at = started_at - interval '1 year'")
    stack.import_files(saved(tmp_path / "b/week.xlsx", workbook(RECENT)))
    assert failed() == {first, second}

    stack.import_files(saved(cut, workbook(RECENT)))  # Bytes that are known mend nothing.
    assert failed() == {first, second}
    stack.import_files(saved(cut, workbook(RECENT - timedelta(weeks=1))))
    assert failed() == {second}
    stack.json("dismiss", second[:8], *BY)
    assert checked(stack) == (0, [])
    assert {stack.import_files(junk)[0]["import_id"]} == failed()


def test_an_address_that_keeps_failing_is_one_failure_and_stays_dismissed(stack):
    url = g.weekly_url(RECENT)
    for page in (b"<html>1", b"<html>2"):
        last = feed(stack, page, url=url)
    assert [each["import_id"] for each in stack.json("status")["failed"]] == [str(last["import_id"])]

    stack.json("dismiss", "failed", *BY)
    feed(stack, b"<html>3", url=url)
    assert checked(stack) == (0, [])

    feed(stack, workbook(RECENT), url=url)
    feed(stack, b"<html>4", url=url)
    assert checked(stack) == (3, ["failed"])


def test_a_folder_is_a_backfill_that_ends_with_totals_and_the_one_approval(stack, tmp_path):
    for number in range(4):
        saved(
            tmp_path / f"{2024 + number % 2}/{number}.XLSX",
            workbook(week(number), STATIONS[: 30 if number else 60]),
        )
    for name in ("README.md", "~$0.xlsx", ".cache/0.xlsx"):
        saved(tmp_path / name, b"no data")

    done = stack.anp("import", tmp_path)

    assert (done.returncode, done.stderr) == (3, "Left out, by how their names end: README.md.\n")
    totals, held, command = done.stdout.splitlines()[-3:]
    assert totals == f"4 files: 3 held, 1 published. {len(g.survey(STATIONS, week(0)))} rows were published."
    assert held.endswith("That can also let in the 2 held after it:")
    approval = command.split()[1:4]
    assert approval == ["review", "approve", f"weekly-stations/{week(1)}"]
    assert stack.json(*approval, *BY) == stack.json(*approval, *BY)
    assert stack.json("review", "list") == []
    assert (
        "has no file that ends in" in stack.anp("import", saved(tmp_path / "none/.keep", b"").parent).stderr
    )


def test_a_datasets_name_approves_no_file_that_replaced_another_held_one(stack):
    feed(stack, workbook(week(0)))
    _, later = (feed(stack, workbook(week(1), STATIONS[:count])) for count in (30, 5))

    refused = stack.anp("review", "approve", f"weekly-stations/{week(1)}", *BY)

    assert f"give its ID, {later['import_id']}" in refused.stderr
    assert stack.outcome(later["import_id"]) == "held"
