"""The warning before a correction, against what the geocoder then does."""

from dataclasses import replace

import pytest

from anp_cli import generator as g
from tests.feeding import feed

STATION = replace(
    g.stations(1, uf="SP", towns_per_state=1)[0], street="RUA AZUL", number="100", complement="KM 12"
)
BY = ("--by", "Operator", "--reason", "Its sign")


@pytest.fixture
def edit(stack):
    """Gives whether the command warned, and whether the location went."""
    feed(stack, g.api_page([g.api_record(STATION)]))

    def is_located():
        stack.wait_for(lambda: stack.settle() or not stack.sql("SELECT FROM geocoder.pending"))
        return bool(stack.sql("SELECT FROM directory.locations"))

    def edit(*options):
        before, done = is_located(), stack.anp("stations", "edit", STATION.cnpj, *options, *BY)
        assert done.returncode == 0, done.stderr
        return "takes away the station's location" in done.stderr, before and not is_located()

    return edit


@pytest.mark.parametrize(
    "option",
    [("--number", 900), ("--street", "RUA VERDE"), ("--complement", "KM 40"), ("--ibge-code", 3509502)],
)
def test_a_correction_that_takes_the_location_away_warns_of_it(edit, option):
    assert edit(*option) == (True, True)
    assert edit("--number", 901) == (False, False)


def test_other_corrections_keep_the_location_and_do_not_warn(edit):
    others = ("--trade-name", "Novo", "--district", "Outro", "--cep", "01001000", "--street", "Rua Azul")
    assert edit(*others, "--release", "number") == (False, False)


def test_releasing_the_number_that_a_review_was_made_for_warns_too(edit, stack):
    edit("--number", 900)
    point = ("--lat", STATION.latitude + 0.0001, "--lon", STATION.longitude)
    stack.json(
        "locations", "review", STATION.cnpj, "--source", "visit", "--observed-on", "2025-01-01", *point, *BY
    )
    assert edit("--release", "number")[0]
    assert stack.sql("SELECT FROM directory.locations WHERE quality = 'reviewed'") == []
