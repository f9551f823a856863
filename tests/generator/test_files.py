import csv
import hashlib
import io
import json
import os
import subprocess
import sys
from collections import Counter
from datetime import date, datetime
from zipfile import ZipFile

import openpyxl
import pytest
from brutils import is_valid_cnpj

from anp_cli import generator as g

WEEK = date(2024, 6, 2)
DIGEST = """
import datetime, hashlib
from anp_cli import generator as g
stations = g.stations(60, seed=3)
rows = g.survey(stations, datetime.date(2024, 6, 2))
files = g.station_workbook(rows), g.summary_workbook(rows), g.history_csv(rows), g.registry_csv(stations)
digest = hashlib.sha256(b"".join(files) + g.api_page([g.api_record(s) for s in stations])).hexdigest()
"""


def cells(content, sheet):
    return list(openpyxl.load_workbook(io.BytesIO(content))[sheet].values)


def test_the_same_arguments_give_the_same_bytes_in_another_process_and_time_zone():
    here = {"hashlib": hashlib}
    exec(DIGEST, here)
    env = os.environ | {"PYTHONHASHSEED": "1", "TZ": "Asia/Tokyo"}
    there = subprocess.check_output([sys.executable, "-c", f"{DIGEST}print(digest)"], env=env, text=True)
    assert there.strip() == here["digest"]


def test_stations_are_distinct_valid_labelled_and_crowd_into_large_cities():
    stations = g.stations(3000)
    assert len({station.cnpj for station in stations}) == 3000
    assert all(is_valid_cnpj(station.cnpj) for station in stations if station.cnpj.isdigit())
    assert not all(station.cnpj.isdigit() for station in stations)
    assert all("FICTICIO" in station.legal_name for station in stations)
    assert Counter(station.municipality for station in stations).most_common(1)[0][0] == "SAO PAULO"
    assert g.stations(10) == stations[:10] != g.stations(10, seed=1)


def test_another_seed_changes_prices_and_not_days():
    stations = g.stations(50)
    first, second = (g.survey(stations, WEEK, seed) for seed in (0, 1))
    assert [(row.cnpj, row.day) for row in first] == [(row.cnpj, row.day) for row in second]
    assert [row.price for row in first] != [row.price for row in second]


def test_the_station_workbook_has_the_quirks_of_anps():
    first, second, *_ = g.survey(g.stations(5), WEEK)
    first.cnpj, first.price, first.legal_name, first.day = (
        "00000000000191",
        "4.89",
        "=1+1 <&>",
        date(2024, 6, 3),
    )
    second.price = "n/a"
    content = g.station_workbook([first, None, second])
    sheet = cells(content, "POSTOS REVENDEDORES")
    assert "FICTÍCIOS" in sheet[0][0]
    assert sheet[5][0] == "PERÍODO: 02/06/2024 A 08/06/2024"
    assert sheet[10][:2] + sheet[10][13:] == (191, "=1+1 <&>", 4.89, datetime.fromisoformat("2024-06-03"))
    assert not any(sheet[11])
    assert sheet[12][13] == "n/a"
    assert b"4.8899999999999997" in ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_the_summary_is_computed_from_the_rows():
    rows = g.survey(g.stations(3, lpg_share=1), WEEK)
    for row, price in zip(rows, ("100", "100", "102"), strict=True):
        row.price = price
    [line] = cells(g.summary_workbook(rows), "BRASIL")[10:]
    assert line[2:] == (
        "BRASIL",
        "GLP",
        3,
        "R$/13Kg",
        100.66,
        pytest.approx(1.1547, abs=1e-4),
        100,
        102,
        0.011,
    )


def test_the_history_file_is_the_same_plain_zipped_or_in_memory(tmp_path):
    rows = list(g.surveys(g.stations(5), WEEK, 2))
    rows[0].cnpj, rows[0].complement, rows[0].price = "00000000000191", 'A; "B"', "5.9"
    content = g.history_csv(rows)
    assert g.write_history(tmp_path / "a.csv", rows).read_bytes() == content
    with ZipFile(g.write_history(tmp_path / "a.zip", rows)) as archive:
        assert archive.read(*archive.namelist()) == content
    read = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig")), delimiter=";"))
    assert len(read) == len(rows)
    spelled = [read[0][name] for name in ("CNPJ da Revenda", "Complemento", "Valor de Venda")]
    assert spelled == [" 00.000.000/0001-91", 'A; "B"', "5,9"]


@pytest.mark.parametrize(("lpg", "fields"), [(False, 13), (True, 14)])
def test_every_registry_line_has_the_fields_of_its_header(lpg, fields):
    lines = g.registry_csv(g.stations(200), lpg=lpg).splitlines()
    assert Counter(line.count(b";") + 1 for line in lines) == {fields: 201}


def test_a_municipality_can_be_added_or_renamed():
    extra = [(5101837, "Boa Esperança do Norte", "MT"), (3550308, "São Paulo", "SP")]
    names = {entry["id"]: entry["nome"] for entry in json.loads(g.municipalities_json(extra))}
    assert (len(names), names[3550308]) == (5571, "São Paulo")


def test_headers_and_fields_are_those_of_the_real_files(real_data):
    def headers(source):
        book = openpyxl.load_workbook(source, read_only=True)
        return {s.title: list(filter(None, *s.iter_rows(10, 10, values_only=True))) for s in book}

    stations = g.stations(20)
    rows = g.survey(stations, WEEK)
    for name, write in (("revendas", g.station_workbook), ("resumo_semanal", g.summary_workbook)):
        real = real_data / f"weekly/{name}_lpc_2026-06-07_2026-06-13.xlsx"
        assert headers(io.BytesIO(write(rows))) == headers(real)
    assert (real_data / "history/precos-glp-04.csv").read_bytes().startswith(g.history_csv([]))
    real = json.loads((real_data / "api/combustivel-pe-12-records.json").read_bytes())
    page = json.loads(g.api_page([g.api_record(station) for station in stations[:12]]))
    assert list(page.pop("data")[0]) == list(real.pop("data")[0])
    assert page == real
