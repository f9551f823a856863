import json

import polars as pl
import pytest

from tests.parser.files import failure, parse


@pytest.fixture(scope="module")
def expected(real_data):
    """By path."""
    answers = json.loads((real_data / "expected.json").read_text())
    return {next(real_data.glob(f"*/{name}")): answer for name, answer in answers.items()}


def test_every_price_file_gives_its_known_counts_and_sums(expected):
    files = {path: answer for path, answer in expected.items() if "price_milli_sum" in answer}
    assert len(files) == 17
    for path, answer in files.items():
        parsed = parse(path)
        prices = parsed.prices
        found = parsed.content.rows.model_dump() | {
            "stations": len(parsed.stations),
            "first_day": str(prices["collected_on"].min()),
            "last_day": str(prices["collected_on"].max()),
            "price_milli_sum": dict(
                prices.group_by("fuel").agg(pl.col("price_milli").cast(pl.Int64).sum()).rows()
            ),
        }
        assert {key: found.get(key, value) for key, value in answer.items()} == answer, path.name
        assert len(prices) == parsed.places["rows"].sum() == answer["accepted"]
        assert set(prices["station_key"]) == set(parsed.stations["station_key"])
        assert not parsed.places["uf"].has_nulls()
        assert not parsed.stations["legal_name"].str.contains(r"\d{11}").any()


def test_every_summary_gives_its_known_rows_by_scope(expected):
    files = {path: answer for path, answer in expected.items() if "rows_by_sheet" in answer}
    assert len(files) == 2
    for path, answer in files.items():
        parsed = parse(path)
        assert parsed.content.rows.read == parsed.content.rows.accepted == answer["read"]
        scopes = ["capital", "municipality", "state", "region", "country"]
        assert [len(parsed.summaries.filter(scope=scope)) for scope in scopes] == [
            *answer["rows_by_sheet"].values()
        ]


def test_old_history_rows_keep_their_purchase_price_and_their_accents(real_data):
    old = parse(real_data / "history/excerpt-2004-and-2025.csv")
    assert old.rejected == {3: "over-precision"}
    assert old.prices["purchase_price"].drop_nulls().to_list() == ["1.7231"]
    assert "Ó" in parse(real_data / "history/excerpt-2021-02-windows-1252.csv").stations["legal_name"].item()


def test_a_saved_api_page_gives_stations_and_points(real_data):
    parsed = parse(real_data / "api/combustivel-pe-12-records.json")
    assert (len(parsed.stations), len(parsed.points)) == (12, 11)
    assert not parsed.stations["number"].has_nulls()


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("api/no-results.json", "no-rows"),
        ("listings/weekly-2026-06.html", "not-a-data-file"),
        ("ibge/cnefe_dictionary_2022.xls", "missing-sheet"),
    ],
)
def test_real_files_without_data_fail(real_data, name, code):
    assert failure(real_data / name).code == code
