"""Which of several files readers get."""

from dataclasses import replace
from datetime import timedelta
from itertools import permutations

import pytest

from anp_cli import generator as g
from anp_contracts.errors import Refused
from anp_contracts.messages.revisions import ApproveImport, RollBack
from tests.feeding import (
    WEEK,
    as_if_read_by_an_older_parser,
    command,
    doubts,
    feed,
    look,
    prices,
    prices_of,
    week,
)

STATIONS = g.stations(100, uf="SP", lpg_share=1)


def weeks(first, count, seed=0):
    return list(g.surveys(STATIONS, week(first), count, seed))


def workbook(seed, count=100):
    return g.station_workbook(weeks(0, 1, seed)[:count])


@pytest.mark.parametrize(
    ("day", "reasons"), [(week(53), {"outside-period": 1}), (week(4), {}), (WEEK - timedelta(1), {})]
)
def test_the_correction_of_a_mistyped_day_takes_its_place(stack, day, reasons):
    rows, corrected = weeks(0, 4), weeks(0, 4, seed=1)
    rows[7].day = day
    typo = feed(stack, g.history_csv(rows))

    assert typo["reasons"] == reasons
    assert feed(stack, g.history_csv(corrected))["supersedes"] == typo["revision_id"]
    assert prices(stack) == prices_of(corrected)


def test_the_newer_edition_wins_though_it_drops_a_row_in_any_order(stack):
    older, newer = weeks(0, 4), weeks(3, 4, seed=1)[1:]
    older[300].day = week(4) - timedelta(1)  # The dropped row is the only one of its day.
    for order in permutations((older, newer)):
        stack.wipe()
        results = [feed(stack, g.history_csv(rows)) for rows in order]
        assert prices(stack) == prices_of(older[:300] + newer)
    assert results[1]["dataset"] < results[0]["dataset"]
    assert results[0]["dataset"] in results[1]["note"]


def test_of_csvs_that_end_together_the_longer_wins_and_a_workbook_beats_both(stack):
    longer, shorter, own = weeks(0, 4, 1), weeks(2, 2, 2), weeks(3, 1, 3)
    results = [
        feed(stack, file) for file in (g.station_workbook(own), g.history_csv(longer), g.history_csv(shorter))
    ]

    assert prices(stack) == prices_of(longer[:300] + own)
    command(stack, RollBack, revision_id=results[0]["revision_id"])
    assert prices(stack) == prices_of(longer)


def test_a_csv_with_far_fewer_rows_for_a_week_does_not_own_it(stack):
    older, newer = weeks(0, 2), weeks(1, 3, seed=1)[21:]
    assert [feed(stack, g.history_csv(rows))["outcome"] for rows in (older, newer)] == ["published"] * 2
    assert prices(stack) == prices_of(older + newer[79:])


def test_two_months_that_share_a_week_each_keep_their_days(stack):
    rows, end_of_month = weeks(0, 5), week(2) + timedelta(3)
    feed(stack, g.history_csv(row for row in rows if row.day <= end_of_month))
    feed(stack, g.history_csv(row for row in rows if row.day > end_of_month))
    assert prices(stack) == prices_of(rows)


def test_a_held_file_handed_over_again_does_not_replace_its_correction(stack):
    feed(stack, g.station_workbook(weeks(-1, 1)))
    results = [feed(stack, file) for file in (workbook(0, 75), workbook(1, 90), workbook(0, 75))]

    assert [each["outcome"] for each in results] == ["held", "published", "unchanged"]
    assert stack.json("review", "list") == []
    with pytest.raises(Refused, match="Readers would lose 15"):
        command(stack, ApproveImport, import_id=results[2]["import_id"])
    assert prices(stack, "official.prices", "collected_on > $1", WEEK) == prices_of(weeks(0, 1, 1)[:90])


def test_a_csv_says_that_a_short_workbook_owns_its_days(stack):
    full, short = feed(stack, g.station_workbook(weeks(1, 1))), feed(stack, workbook(0, 10))
    note = feed(stack, g.history_csv(weeks(0, 2)))["note"]
    assert (short["dataset"] in note, full["dataset"] in note) == (True, False)


def test_reprocessing_a_held_extract_publishes_nothing_under_any_parser(stack):
    full, extract = feed(stack, workbook(0)), feed(stack, workbook(0, 30))
    command(stack, RollBack, revision_id=full["revision_id"])

    same = stack.anp("reprocess", extract["import_id"])
    as_if_read_by_an_older_parser(stack, extract)
    newer = stack.anp("reprocess", extract["import_id"])

    assert (same.returncode, newer.returncode, prices(stack)) == (3, 3, [])
    [waiting] = stack.json("review", "list")
    assert list(doubts(waiting)) == ["held-before"]
    command(stack, ApproveImport, import_id=waiting["import_id"])
    assert len(prices(stack)) == 30


def test_a_rollback_does_not_serve_a_replayed_file_that_readers_never_saw(stack):
    def named(name, seed):
        return [replace(row, legal_name=name) for row in weeks(0, 1, seed)]

    feed(stack, g.station_workbook(named("FIRST", 1)))
    stack.sql("REVOKE INSERT ON publisher.observations FROM anp_publisher")
    try:
        second = feed(stack, g.station_workbook(named("SECOND", 2)))
    finally:
        stack.sql("GRANT INSERT ON publisher.observations TO anp_publisher")
    third = feed(stack, g.station_workbook(named("THIRD", 3)))
    stack.json("dlq", "replay", "--all", "--by", "Operator")
    stack.wait_for(lambda: look(stack, second["import_id"])["outcome"] == "unchanged")

    command(stack, RollBack, revision_id=third["revision_id"])

    assert prices(stack) == prices_of(weeks(0, 1, 1))
    assert {row[0] for row in stack.sql("SELECT legal_name FROM directory.stations")} == {"FIRST"}


def test_reading_weeks_again_changes_no_station(stack):
    for number in range(6):
        as_if_read_by_an_older_parser(stack, feed(stack, g.station_workbook(weeks(number, 1))))
    before = stack.sql("SELECT * FROM directory.stations ORDER BY cnpj")

    assert "6 files: 6 published." in stack.anp("reprocess").stdout

    assert stack.sql("SELECT * FROM directory.stations ORDER BY cnpj") == before
    named_by = (
        "SELECT DISTINCT state FROM directory.station_evidence JOIN official.revisions USING (revision_id)"
    )
    assert [row["state"] for row in stack.sql(named_by)] == ["current"]
