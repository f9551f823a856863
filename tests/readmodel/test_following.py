"""The read model changes in the same step as the pointer, and ends where a rebuild would."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from random import Random

from anp_cli import generator as g
from anp_contracts.errors import Refused
from anp_contracts.messages.base import now
from anp_contracts.messages.directory import AddAlias, EditStation
from anp_contracts.messages.revisions import ApproveImport, RollBack, Withdraw
from anp_contracts.stations import station_id
from tests.feeding import command, feed, week
from tests.readmodel.checks import assert_equal_to_a_rebuild, assert_latest_prices_are_the_newest

STATIONS = g.stations(90, uf="SP", towns_per_state=2)
TOWNS = (3550308, 3509502)


def some_stations(random):
    changes = (
        {"legal_name": "OUTRO NOME"},
        {"trade_name": ""},
        {"brand": "OUTRA"},
        {"municipality": "SAMPA"},
    )
    return [
        replace(each, **random.choice(changes)) if random.random() < 0.2 else each
        for each in random.sample(STATIONS, random.randint(25, 30))
    ]


def any_file(random):
    stations, first, seed = some_stations(random), week(random.choice((0, 1, 2, 9, 40))), random.randrange(99)
    return random.choice(
        [
            lambda: g.station_workbook(g.survey(stations, first, seed)),
            lambda: g.history_csv(
                [*g.surveys(stations, first, 2, seed), *g.survey(stations[9:], first + timedelta(14))]
            ),
            lambda: g.registry_csv(stations),
        ]
    )()


def test_after_any_step_the_tables_are_what_a_rebuild_gives(stack, seed):
    random, imports = Random(seed), []
    for serial in range(36):
        action, reason = random.random() if imports else 0, f"Step {serial}"
        with suppress(Refused):
            if action < 0.55:
                late = timedelta(days=random.choice((0, 0, 0, 2)))
                imports.append(result := feed(stack, any_file(random), fetched_at=now() - late))
                if result["outcome"] == "held":
                    command(stack, ApproveImport, import_id=result["import_id"], reason=reason)
            elif action < 0.8:
                kind = random.choice((RollBack, RollBack, Withdraw))
                command(stack, kind, revision_id=random.choice(imports[-4:])["revision_id"], reason=reason)
            elif action < 0.88:
                command(stack, ApproveImport, import_id=random.choice(imports)["import_id"], reason=reason)
            elif action < 0.94:
                command(stack, AddAlias, uf="SP", name="SAMPA", ibge_code=random.choice(TOWNS), reason=reason)
            else:
                facts = {"street": f"RUA {serial}", "ibge_code": str(random.choice(TOWNS))}
                command(stack, EditStation, station_id=station_id(random.choice(STATIONS).cnpj), facts=facts)
        assert_latest_prices_are_the_newest(stack)
        assert_equal_to_a_rebuild(stack)
    kinds = {row[0] for row in stack.sql("SELECT kind FROM official.changes")}
    assert kinds >= {"publication", "rollback"}
    assert stack.sql("SELECT last_error FROM ops.dead_letters") == []


SNAPSHOT = """
SELECT (SELECT count(*) FROM official.prices) AS prices, (SELECT count(*) FROM directory.stations) AS stations,
       (SELECT count(*) FROM official.prices JOIN directory.stations USING (station_id)) AS with_station,
       (SELECT count(*) FROM official.latest_prices JOIN official.prices USING (cnpj, fuel, revision_id)) AS latest,
       (SELECT count(DISTINCT revision_id) FROM official.prices) AS revisions
"""


def test_a_reader_sees_each_revision_whole_with_its_stations_and_latest_prices(stack):
    """Each edition has other stations than the last, and more than one batch of prices."""
    everyone = g.stations(5000)
    editions = [everyone[start : 4000 + 2 * start] for start in (0, 100, 200)]
    rows = [g.survey(stations, week(0)) for stations in editions]
    files = [g.station_workbook(each) for each in rows]

    def operate():
        results = [feed(stack, file) for file in files]
        for result in reversed(results):
            command(stack, RollBack, revision_id=result["revision_id"])

    seen = set()
    with ThreadPoolExecutor(1) as thread:
        operating = thread.submit(operate)
        while not operating.done():
            seen.add(tuple(stack.sql(SNAPSHOT, role="reader")[0]))
    operating.result()

    whole = {(len(each), 4000 + 200 * n, len(each), len(each), 1) for n, each in enumerate(rows)}
    assert len(seen) > 2
    assert seen <= whole | {(0, 0, 0, 0, 0)}


def test_a_word_that_many_imports_add_to_keeps_few_rows_and_all_its_stations(stack):
    for number, station in enumerate(STATIONS[:25]):
        feed(
            stack,
            g.api_run([g.api_record(station)], cnpj=station.cnpj),
            fetched_at=now() + timedelta(seconds=number),
        )
    found = stack.sql("SELECT station_keys FROM readmodel.words WHERE word = 'FICTICIO' AND in_name")
    assert len(found) < 10
    assert sum(len(keys) for (keys,) in found) == 25 * 8


def test_the_planner_knows_of_the_rows_as_soon_as_an_import_returns(stack):
    rows = list(g.surveys(g.stations(1000), week(0), 4))
    feed(stack, g.history_csv(rows))
    for query, count in {
        "official.prices": len(rows),
        "official.prices JOIN directory.stations AS s USING (station_id) WHERE s.uf = 'SP' AND fuel = 'ETHANOL'": sum(
            row.uf == "SP" and row.fuel == "ETHANOL" for row in rows
        ),
    }.items():
        [(plan,), *_] = stack.sql(f"EXPLAIN SELECT * FROM {query}", role="reader")
        assert count / 2 < int(plan.partition("rows=")[2].split()[0]) < count * 2, query
