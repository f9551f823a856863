"""A rejected row names its column at fault, and the row that it repeats."""

import json
from dataclasses import replace
from datetime import date, timedelta

import pytest

from anp_cli import generator as g
from anp_contracts.vocabulary import EXPLANATIONS, SKIPPED, Reason
from anp_generator.boundaries import boundaries_geojson
from anp_generator.cnefe import census, cnefe_csv
from anp_generator.pmqc import pmqc_csv
from tests.parser.files import WEEK, failure, parse, some_rows
from tests.parser.test_observations import FAULTS, FORMATS

STATIONS = g.stations(30, lpg_share=0)
HEADERS = {
    "cnpj": ("CNPJ", "CNPJ da Revenda"),
    "product": ("PRODUTO", "Produto"),
    "unit": ("UNIDADE DE MEDIDA", "Unidade de Medida"),
    "price": ("PREÇO DE REVENDA", "Valor de Venda"),
    "day": ("DATA DA COLETA", "Data da Coleta"),
}


def faults(data):
    rejected = parse(data).quarantine
    assert all(column in (None, *json.loads(cells)) for column, cells in rejected["column", "cells"].rows())
    return rejected["reason", "column", "repeats_row"].rows()


def test_every_reason_whose_rows_are_kept_has_a_sentence():
    assert set(EXPLANATIONS) == set(Reason) - set(SKIPPED)


@FORMATS
def test_a_price_row_names_the_first_column_at_fault(write, first_row):
    spoilers = [
        *FAULTS,
        ({"price": "99.9"}, "implausible-price"),
        ({"day": date(2015, 6, 9)}, "outside-period"),
        ({"price": "0", "day": ""}, "zero-price"),
    ]
    rows = some_rows(len(spoilers) + 40)
    rows[: len(spoilers)] = [replace(row, **fault) for row, (fault, _) in zip(rows, spoilers, strict=False)]
    assert faults(write(rows)) == [
        (reason, HEADERS[next(iter(fault))][write is g.history_csv], None) for fault, reason in spoilers
    ]


@FORMATS
def test_a_duplicate_names_the_first_row_and_a_conflict_one_that_disagrees(write, first_row):
    a, b = (replace(row, price="5.5") for row in some_rows(2))
    price, conflict = HEADERS["price"][write is g.history_csv], "conflicting-duplicate"
    assert faults(write([a, b, a, a, b, replace(b, price="5.6")])) == [
        (conflict, price, first_row + 5),
        ("duplicate", None, first_row),
        ("duplicate", None, first_row),
        (conflict, price, first_row + 5),
        (conflict, price, first_row + 1),
    ]


def test_a_file_whose_repeated_rows_all_lie_outside_its_week_still_fails_plainly():
    rows = some_rows(3, WEEK + timedelta(weeks=1))
    assert failure(g.station_workbook([*rows, *rows], WEEK)).reasons == {"outside-period": 6}


def test_a_row_of_the_wrong_width_has_no_column_at_fault():
    assert faults(g.history_csv(some_rows(3)) + b"SE;SP\r\n") == [("field-count", None, None)]


def test_a_registrys_duplicate_names_the_row_with_the_newer_authorisation():
    older = replace(STATIONS[1], authorised_on=date(1999, 1, 1))
    assert faults(g.registry_csv([older, *STATIONS, replace(STATIONS[2], cnpj="1")])) == [
        ("duplicate", "CNPJ", 4),
        ("cnpj-malformed", "CNPJ", None),
    ]


@pytest.mark.parametrize(
    ("column", "value", "reason"),
    [
        ("ESTADO", "ATLANTIDA", "unknown-place"),
        ("MUNICÍPIO", "", "unknown-place"),
        ("PRODUTO", "QUEROSENE", "unknown-fuel-label"),
        ("UNIDADE DE MEDIDA", "R$/galão", "unknown-unit"),
        ("NÚMERO DE POSTOS PESQUISADOS", "muitos", "invalid-value"),
        ("PREÇO MÉDIO REVENDA", 900, "implausible-price"),
        ("PREÇO MÍNIMO REVENDA", 900, "invalid-value"),
        ("PREÇO MÁXIMO REVENDA", 0, "zero-price"),
        ("DATA INICIAL", WEEK - timedelta(days=30), "outside-period"),
        ("DATA FINAL", WEEK + timedelta(days=30), "outside-period"),
    ],
)
def test_a_summary_row_names_which_of_its_figures_is_at_fault(column, value, reason):
    sheets = g.summary_sheets(g.survey(STATIONS, WEEK))
    header = next(cells for cells in sheets["MUNICIPIOS"] if column in cells)
    sheets["MUNICIPIOS"][-1][header.index(column)] = value
    assert faults(g.workbook(sheets)) == [(reason, column, None)]


def test_the_other_sources_name_their_columns_and_keys():
    towns = [(1299999, "Nova"), (1299998, ""), (1299997, "Uma"), (1299997, "Outra")]
    assert faults(json.dumps([{"id": code, "nome": name} for code, name in towns]).encode()) == [
        ("invalid-value", "nome", None),
        ("conflicting-duplicate", "nome", 4),
        ("conflicting-duplicate", "nome", 3),
    ]
    outlines = boundaries_geojson({2611606: (-8.2, -35, -8, -34.8), 2609600: (0, 0, 1, 1)})
    assert faults(outlines) == [("invalid-value", "geometry", None)]
    samples = pmqc_csv([*STATIONS, replace(STATIONS[0], cnpj="1")], WEEK)
    assert set(faults(samples)) == {("cnpj-malformed", "CnpjPosto", None)}
    off_the_globe = census([*STATIONS[:3], replace(STATIONS[3], latitude=-123.0, longitude=-50.0)])
    assert set(faults(cnefe_csv(off_the_globe))) == {("invalid-value", "LATITUDE", None)}
