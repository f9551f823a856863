import pytest

from anp_contracts.labels import FUEL_LABELS, parse_product
from anp_contracts.places import UF_NAMES, parse_uf
from anp_contracts.vocabulary import Fuel, Reason


@pytest.mark.parametrize(
    ("fuel", "unit", "expected"),
    [
        ("ETANOL HIDRATADO", "R$/l", Fuel.ETHANOL),
        (" gasolina  c comum ", "R$ / litro", Fuel.GASOLINE_REGULAR),
        ("GASOLINA ADITIVADA", "R$ / litro", Fuel.GASOLINE_ADDITIVED),
        ("Óleo Diesel", "R$ / LITRO", Fuel.DIESEL_S500),
        ("DIESEL S-10", "R$/l", Fuel.DIESEL_S10),
        ("DIESEL S50", "R$/l", Fuel.DIESEL_S50),
        ("GNV", "R$ / m³", Fuel.CNG),
        ("GNV", "R$ / m3", Fuel.CNG),
        ("GLP P13", "R$/13Kg", Fuel.LPG_P13),
        ("GLP", "R$ / 13 kg", Fuel.LPG_P13),
        ("GASOLINA PREMIUM", "R$/l", Reason.UNKNOWN_FUEL_LABEL),
        ("", "R$/l", Reason.UNKNOWN_FUEL_LABEL),
        ("GLP", "R$ / kg", Reason.UNKNOWN_UNIT),
        ("GNV", "R$ / litro", Reason.UNIT_MISMATCH),
    ],
)
def test_labels_give_a_fuel_or_a_reason(fuel, unit, expected):
    assert parse_product(fuel, unit) is expected


def test_every_fuel_has_a_label():
    assert set(FUEL_LABELS) == set(Fuel)


def test_a_state_is_known_by_its_letters_or_its_name():
    assert len(UF_NAMES) == 27
    assert [parse_uf(text) for text in ("sp", "SAO PAULO", " Pará ", "PARANA", "XX")] == [
        "SP",
        "SP",
        "PA",
        "PR",
        None,
    ]
