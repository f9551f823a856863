from datetime import date

import pytest

from anp_cli.generator import stations, summary_sheets, survey, workbook
from tests.parser.files import WEEK, failure, parse

ROWS = survey(stations(30, towns_per_state=1), WEEK)


@pytest.fixture
def sheets():
    return summary_sheets(ROWS)


def test_each_scope_keeps_its_own_rows_and_places(sheets):
    parsed = parse(workbook(sheets))
    assert (parsed.content.dataset.key, parsed.content.rows.duplicate) == ("weekly-summary/2025-06-08", 0)
    for scope, has_region, has_town in [
        ("capital", False, True), ("municipality", False, True), ("state", True, False),
        ("region", True, None), ("country", False, None),
    ]:  # fmt: skip
        rows = parsed.summaries.filter(scope=scope)
        assert rows["stations"].sum() == len(ROWS)
        assert rows["max_milli"].max() == max(row.price_milli for row in ROWS)
        assert set(rows["region"].is_not_null()) == {has_region}
        assert {None if n is None else bool(parsed.places["municipality"][n]) for n in rows["place"]} == {
            has_town
        }


def test_sheets_are_found_in_any_order_by_name_or_by_title(sheets):
    moved = {name.lower(): rows for name, rows in reversed(sheets.items())}
    moved["Plan1"] = moved.pop("capitais")
    assert parse(workbook(moved)).meaning() == parse(workbook(sheets)).meaning()


def test_a_missing_sheet_is_named(sheets):
    del sheets["REGIOES"]
    result = failure(workbook(sheets))
    assert (result.code, "lacks REGIOES" in result.message) == ("missing-sheet", True)


def test_a_sheet_without_its_place_column_fails(sheets):
    sheets["MUNICIPIOS"] = [row[:3] + row[4:] for row in sheets["MUNICIPIOS"]]
    assert failure(workbook(sheets)).code == "missing-column"


def test_bad_rows_are_quarantined_and_bad_statistics_are_null(sheets):
    rows = sheets["MUNICIPIOS"]
    rows[10][2] = "ATLANTIDA"
    rows[11][5] = 1.5
    rows[12][7] = 5.1234
    rows[13][:2] = date(2025, 6, 1), date(2025, 6, 7)
    rows[14][8], rows[14][11] = "-", "muito"
    rows[15][9] = rows[15][10] + 1
    rows[17:19] = rows[16], [*rows[14][:11], "-"]
    rows[17] = [*rows[16][:5], 999, *rows[16][6:]]
    parsed = parse(workbook(sheets))
    assert parsed.rejected == {
        11: "unknown-place", 12: "invalid-value", 13: "over-precision", 14: "outside-period", 16: "invalid-value",
        17: "conflicting-duplicate", 18: "conflicting-duplicate", 19: "duplicate",
    }  # fmt: skip
    assert set(parsed.quarantine["sheet"]) == {"MUNICIPIOS"}
    assert (parsed.content.nulled, parsed.summaries["deviation"].null_count()) == ({"variation": 1}, 1)


def test_month_first_dates_in_one_sheet_fail_the_file(sheets):
    for row in sheets["CAPITAIS"][10:]:
        row[:2] = "6/8/2025", "6/14/2025"
    assert failure(workbook(sheets)).code == "ambiguous-dates"


def test_a_summary_fetched_on_its_friday_is_not_in_the_future(sheets):
    assert parse(workbook(sheets), today=date(2025, 6, 13)).content.rows.quarantined == 0
    assert failure(workbook(sheets), today=date(2025, 6, 7)).reasons.keys() == {"future-date"}
