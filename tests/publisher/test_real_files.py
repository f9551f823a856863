import json
from itertools import permutations
from random import Random

from tests.feeding import feed


def figures(stack, revision_id):
    [totals] = stack.sql(
        "SELECT count(*) AS accepted, count(DISTINCT station_id) AS stations, min(collected_on)::text AS first_day, "
        "max(collected_on)::text AS last_day FROM official.revision_prices WHERE revision_id = $1",
        revision_id,
    )
    sums = "SELECT fuel, sum(price_milli) FROM official.revision_prices WHERE revision_id = $1 GROUP BY 1"
    return dict(totals) | {"price_milli_sum": dict(map(tuple, stack.sql(sums, revision_id)))}


def assert_as_expected(stack, real_data, path, result):
    expected = json.loads((real_data / "expected.json").read_text())[path.name]
    found = result["rows"] | {"sha256": expected["sha256"]}
    if "rows_by_sheet" in expected:
        sheets = {
            "capital": "CAPITAIS",
            "municipality": "MUNICIPIOS",
            "state": "ESTADOS",
            "region": "REGIOES",
        }
        query = "SELECT scope, count(*) FROM official.summaries WHERE revision_id = $1 GROUP BY 1"
        counted = stack.sql(query, result["revision_id"])
        found["rows_by_sheet"] = {sheets.get(scope, "BRASIL"): count for scope, count in counted}
    else:
        found = found | figures(stack, result["revision_id"])
        assert found["accepted"] == result["rows"]["accepted"]
    assert {name: found[name] for name in expected} == expected
    assert result["unknown_municipality"] == 0


def test_the_weeks_publish_in_period_order_and_approving_the_short_one_lets_its_followers_in(
    stack, real_data
):
    paths = sorted((real_data / "weekly").glob("*.xlsx"))
    Random(7).shuffle(paths)
    done = stack.anp("import", "--json", *paths)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    held = {result["dataset"][-10:]: result for result in results if result["outcome"] != "published"}

    assert done.returncode == 3
    assert [result["file"] for result in results] == list(map(str, paths))
    assert {day: result["outcome"] for day, result in held.items()} == dict.fromkeys(
        ("2024-06-30", "2024-07-07", "2024-07-14"), "held"
    )
    assert not stack.sql(
        "SELECT FROM official.prices WHERE collected_on BETWEEN '2024-06-30' AND '2024-07-20'"
    )
    assert stack.json("imports", "show", held["2024-06-30"]["import_id"])["vanished"]

    stack.json(
        "review", "approve", held["2024-06-30"]["import_id"], "--by", "Operator", "--reason", "Budget cut"
    )

    assert stack.json("review", "list") == []
    for path, result in zip(paths, results, strict=True):
        assert_as_expected(stack, real_data, path, result)
    [(shown,)] = stack.sql("SELECT count(*) FROM official.prices")
    assert shown == sum(result["rows"]["accepted"] for result in results if "stations" in result["dataset"])
    [newest] = [result for result in results if result["dataset"] == "weekly-stations/2026-06-07"]
    check = stack.json("imports", "show", newest["import_id"])["summary_check"]
    assert check == {"rows": 2344, "agree": 2344, "disagreements": []}
    assert not stack.sql(
        r"SELECT FROM directory.stations WHERE concat(legal_name, ' ', trade_name) ~ '\d{11}'"
    )


def store(stack):
    """Digests of everything that a reader sees of prices and stations."""
    prices = "SELECT count(*), sum(hashtext(p::text)::bigint) FROM official.prices AS p"
    stations = "SELECT count(*), sum(hashtext(s::text)::bigint) FROM directory.stations AS s"
    return (*stack.sql(prices)[0], *stack.sql(stations)[0])


def stores_by_order(stack, orders):
    found = set()
    for order in orders:
        stack.wipe()
        assert [feed(stack, path.read_bytes())["outcome"] for path in order] == ["published"] * len(order)
        found.add(store(stack))
    return found


def test_the_history_files_give_their_known_counts_and_sums(stack, real_data):
    expected = json.loads((real_data / "expected.json").read_text())
    paths = [path for path in (real_data / "history").iterdir() if path.name in expected]
    assert len(paths) == 3
    for path, result in zip(paths, stack.import_files(*paths), strict=True):
        assert_as_expected(stack, real_data, path, result)


def test_two_overlapping_csvs_give_one_store_in_either_order(stack, real_data):
    [(prices, *_)] = stores_by_order(stack, permutations((real_data / "history").glob("ultimas-*")))
    assert prices == 41_257


def test_workbooks_and_an_overlapping_csv_give_one_store_whichever_comes_first(stack, real_data):
    paths = [*(real_data / "weekly").glob("revendas_lpc_2025-*"), real_data / "history" / "precos-glp-04.csv"]
    # Each file comes in every position, and both before and after each other one.
    turns = [paths[first:] + paths[:first] for first in range(len(paths))]
    [(prices, *_)] = stores_by_order(stack, [*turns, *(order[::-1] for order in turns)])
    assert prices == 65_405
