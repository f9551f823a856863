from dataclasses import replace
from datetime import timedelta

import asyncpg
import pytest

from anp_api.public.shapes import Difference
from anp_cli import generator as g
from anp_contracts.cpf import MASK
from anp_contracts.stations import station_id
from anp_generator.boundaries import boundaries_geojson
from anp_generator.cnefe import census, cnefe_csv
from anp_generator.pmqc import pmqc_csv
from tests.api.client import Api, in_any_order
from tests.console.person import sign_in, text, visitor
from tests.feeding import feed, week

STATIONS = [each for each in g.stations(200, uf="PE", lpg_share=0) if each.latitude]
PREMISES = list(census(g.stations(5, uf="PE", towns_per_state=1)))
CNEFE_EDITIONS = [cnefe_csv(PREMISES), cnefe_csv(PREMISES[1:])]
ROWS = list(g.surveys(g.stations(300), week(0), 3))


@pytest.mark.parametrize("checksums", [True, False])
def test_the_pages_of_a_diff_have_each_difference_once(stack, checksums):
    """A revision from before checksums were kept has none."""
    changed = {
        number: replace(ROWS[number], price=str(ROWS[number].price_milli / 1000 + 1)[:4])
        for number in (7, 900)
    }
    changed |= {1500: replace(ROWS[1500], brand="OUTRA"), 2000: None}
    feed(stack, g.history_csv(ROWS))
    newer = feed(stack, g.history_csv(changed.get(number, row) for number, row in enumerate(ROWS)))
    if not checksums:
        stack.sql("UPDATE publisher.staged_batches SET checksums = NULL")
    api = Api(stack)

    with api.http:
        pages = [api.items(f"/revisions/{newer['revision_id']}/diff", limit=limit) for limit in (1, 3, 1000)]

    assert pages[0] == pages[1] == pages[2]
    assert sorted((each["subject"]["cnpj"], each["change"]) for each in pages[0]) == sorted(
        (ROWS[number].cnpj, "changed" if row else "removed") for number, row in changed.items()
    )


def test_a_reader_cannot_compare_with_a_held_revision(stack):
    published = feed(stack, g.history_csv(ROWS))["revision_id"]
    held = feed(stack, g.history_csv(ROWS[:-5]), stage_only=True)["revision_id"]
    diff = "SELECT FROM readmodel.published_diff($1, $2, -1, 'null', 10)"

    assert stack.sql(diff, None, published, role="reader")
    assert (
        stack.sql(diff, published, held, role="reader")
        == stack.sql(diff, held, published, role="reader")
        == []
    )
    assert len(stack.sql("SELECT FROM ops.revision_diff($1, $2)", published, held, role="operator")) == 5
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        stack.sql("SELECT FROM ops.revision_diff($1, $2)", published, held, role="geocoder")


def diff_of(stack, result, **parameters):
    """The public diff, which is the same at any size of page, and has the rows that the command line gives."""
    api = Api(stack)
    with api.http:
        path = f"/revisions/{result['revision_id']}/diff"
        rows, *paged = (api.items(path, limit=limit, **parameters) for limit in (1000, 1, 2))
    assert paged == [rows, rows]
    for row in rows:
        Difference.model_validate(row)
    printed = stack.json("revisions", "diff", *parameters.values(), result["revision_id"])["changes"]
    assert in_any_order(printed) == in_any_order(rows)
    return rows


def told(rows, key="cnpj"):
    return sorted((row["about"], row["change"], row["subject"][key]) for row in rows)


def changed_values(row):
    return {
        name: (old, row["after"][name]) for name, old in row["before"].items() if old != row["after"][name]
    }


def api_run(stations, **changes):
    return g.api_run([g.api_record(each, **changes.get(each.cnpj, {})) for each in stations], uf="PE")


@pytest.mark.parametrize("write", [g.station_workbook, g.history_csv])
def test_a_station_that_two_price_files_describe_differently_is_changed(stack, write):
    rows = g.survey(STATIONS, week(0))
    renamed, moved, left, came = (each.cnpj for each in STATIONS[:4])
    edits = {renamed: {"legal_name": "OUTRO NOME 111.444.777-35"}, moved: {"street": "RUA CERTA"}}
    feed(stack, write([row for row in rows if row.cnpj != came]))
    newer = feed(stack, write([replace(row, **edits.get(row.cnpj, {})) for row in rows if row.cnpj != left]))

    found = diff_of(stack, newer)

    assert set(told(found)) == {
        ("station", "changed", renamed),
        ("station", "changed", moved),
        ("price", "removed", left),
        ("price", "added", came),
    }
    assert {row["subject"]["cnpj"]: changed_values(row) for row in found if row["about"] == "station"} == {
        renamed: {"legal_name": (STATIONS[0].legal_name, "OUTRO NOME ***.***.***-**")},
        moved: {"street": (STATIONS[1].street, "RUA CERTA")},
    }


def test_pages_stay_exact_where_stations_and_their_prices_change_together(stack):
    rows, (there, *_) = g.survey(STATIONS[:12], week(0)), g.stations(1, uf="SP")
    moved = {each.cnpj for each in STATIONS[:12:4]}
    feed(stack, g.station_workbook(rows))
    place = {"uf": there.uf, "municipality": there.municipality}
    edited = [replace(row, **place if row.cnpj in moved else {"number": "9 A"}) for row in rows]

    found = diff_of(stack, feed(stack, g.station_workbook(edited)))

    assert told(found) == sorted(
        [("station", "changed", cnpj) for cnpj in {row.cnpj for row in rows}]
        + [("price", "changed", row.cnpj) for row in rows if row.cnpj in moved]
    )


def test_two_runs_of_the_api_give_added_changed_and_removed_points(stack):
    gained, moved, lost = (each.cnpj for each in STATIONS[:3])
    nowhere = {"latitude": "", "longitude": ""}
    feed(stack, api_run(STATIONS, **{gained: nowhere}))
    elsewhere = {"latitude": "-8.1", "dataObtencao": "20/01/2024", "razaoSocial": "OUTRO NOME"}
    newer = feed(stack, api_run(STATIONS, **{lost: nowhere, moved: elsewhere}))

    found = diff_of(stack, newer)

    assert told(found) == [
        ("point", "added", gained),
        ("point", "changed", moved),
        ("point", "removed", lost),
        ("station", "changed", moved),
    ]
    [point] = [row for row in found if (row["about"], row["change"]) == ("point", "changed")]
    assert point["subject"] == {"cnpj": moved, "station_id": str(station_id(moved)), "point": 1}
    assert changed_values(point) == {
        "latitude": (str(STATIONS[1].latitude), "-8.1"),
        "source_date": ("2018-06-15", "2024-01-20"),
    }


def test_a_cpf_in_a_point_is_masked_and_a_coordinate_with_the_same_digits_is_not(stack):
    swapped = {
        "latitude": "11144477735",
        "longitude": "-52.998224725",
        "origemInformacao": "de\0 111.444.777-35",
    }

    first = feed(stack, api_run(STATIONS[:1], **{STATIONS[0].cnpj: swapped}))

    [point] = [row["after"] for row in diff_of(stack, first) if row["about"] == "point"]
    assert (point["latitude"], point["longitude"]) == (MASK, "-52.998224725")
    assert point["origin"].endswith(MASK)


def test_samples_are_compared_by_day_even_at_stations_that_no_other_file_names(stack):
    moved, twice, dropped = STATIONS[:3]
    feed(stack, pmqc_csv(STATIONS, week(1)))
    samples = pmqc_csv(
        [replace(moved, latitude=-8.1), twice, replace(twice, number="9 A"), *STATIONS[3:]], week(1)
    )
    later = pmqc_csv([dropped], week(1) + timedelta(days=1)).partition(b"\n")[2]

    found = diff_of(stack, feed(stack, samples + later))

    assert [each for each in told(found) if each[2] != twice.cnpj] == [
        ("point", "added", dropped.cnpj),
        ("point", "changed", moved.cnpj),
        ("point", "removed", dropped.cnpj),
    ]
    assert [row["subject"]["point"] for row in found if row["subject"]["cnpj"] == twice.cnpj][-1] == 2


def test_two_editions_of_ibges_list_give_added_renamed_and_removed_municipalities(stack):
    feed(stack, g.municipalities_json([(2699901, "Velha", "PE"), (2699902, "Extinta", "PE")]))
    newer = feed(stack, g.municipalities_json([(2699901, "Nova", "PE"), (1299903, "Fundada", "AC")]))

    assert [tuple(row.values()) for row in diff_of(stack, newer)] == [
        ("municipality", "added", {"ibge_code": 1299903, "uf": "AC"}, None, {"name": "Fundada"}),
        ("municipality", "changed", {"ibge_code": 2699901, "uf": "PE"}, {"name": "Velha"}, {"name": "Nova"}),
        ("municipality", "removed", {"ibge_code": 2699902, "uf": "PE"}, {"name": "Extinta"}, None),
    ]


def test_a_redrawn_boundary_is_changed(stack):
    boxes = {2611606: (-8.2, -35.1, -7.9, -34.8), 2609600: (-8.1, -34.9, -7.9, -34.8)}
    feed(stack, boundaries_geojson(boxes))
    newer = feed(stack, boundaries_geojson(boxes | {2611606: (-8.3, -35.1, -7.9, -34.8)}))

    assert told(diff_of(stack, newer), "ibge_code") == [("boundary", "changed", 2611606)]


def test_addresses_are_said_not_to_be_compared(stack):
    older, newer = (feed(stack, file) for file in CNEFE_EDITIONS)

    [row] = diff_of(stack, newer)

    assert told([row], "note") == [("file", "changed", "Its addresses are not compared row by row.")]
    assert (row["before"]["sha256"], row["after"]["sha256"]) == (older["sha256"], newer["sha256"])
    assert "not compared row by row" in stack.anp("imports", "show", newer["import_id"]).stdout
    assert diff_of(stack, newer, against=str(newer["revision_id"])) == []


def test_a_revision_whose_points_are_lost_says_so_and_holds_up_no_other(stack):
    moved = STATIONS[0].cnpj
    first, second, third = (feed(stack, api_run(STATIONS, **{moved: {"latitude": f"-8.{n}"}})) for n in "123")
    stack.settle()
    stack.sql(
        "UPDATE publisher.revisions SET content = jsonb_set(content, '{batches}', $2) WHERE revision_id = $1",
        third["revision_id"],
        [{"table": "points", "sha256": "0" * 64, "rows": 1}],
    )
    stack.sql("UPDATE resolver.evidence SET record_tables = NULL, record_keys = NULL, record_digests = NULL")

    stack.wait_for(
        lambda: stack.sql("SELECT FROM ops.recorded_tables WHERE revision_id = $1", first["revision_id"])
    )

    assert told(diff_of(stack, second)) == [("point", "changed", moved)]
    assert told(diff_of(stack, third), "note") == [
        ("file", "changed", "Its points are not compared row by row.")
    ]


def test_an_operator_sees_what_a_held_import_would_change_and_a_reader_does_not(stack):
    cnpj = STATIONS[0].cnpj
    published = feed(stack, api_run(STATIONS))
    edit = {"latitude": "-8.123", "razaoSocial": "OUTRO NOME"}
    held = feed(stack, api_run(STATIONS, **{cnpj: edit}), stage_only=True)

    shown = stack.json("imports", "show", held["import_id"])["comparison"]

    assert shown["counts"] == {"point": {"changed": 1}, "station": {"changed": 1}}
    assert shown["against"] == str(published["revision_id"])
    texts = [
        stack.anp("imports", "show", held["import_id"]).stdout,
        stack.anp("revisions", "diff", held["revision_id"]).stdout,
    ]
    with visitor(stack.api_url) as person:
        sign_in(person, stack.console_password)
        texts += [text(person.get(f"/{page}s/{held[f'{page}_id']}")) for page in ("import", "revision")]
    assert all("-8.123" in each and "OUTRO NOME" in each and "1 changed" in each for each in texts)
    diff = "SELECT FROM readmodel.published_diff($1, $2, -1, 'null', 10)"
    assert stack.sql(diff, published["revision_id"], held["revision_id"], role="reader") == []


def test_the_console_shows_every_kind_of_difference(stack):
    editions = {
        "Name Velha → Nova": [g.municipalities_json([(2699901, name, "PE")]) for name in ("Velha", "Nova")],
        "Boundary 2611606": [
            boundaries_geojson({2611606: (south, -35.1, -7.9, -34.8)}) for south in (-8.2, -8.3)
        ],
        "not compared row by row": CNEFE_EDITIONS,
        "Page 1 Next": [
            pmqc_csv([replace(each, latitude=at) for each in STATIONS], week(1)) for at in (-8.1, -8.2)
        ],
    }
    with visitor(stack.api_url) as person:
        sign_in(person, stack.console_password)
        for wanted, files in editions.items():
            _, newer = (feed(stack, file) for file in files)
            assert wanted in text(person.get(f"/revisions/{newer['revision_id']}"))
