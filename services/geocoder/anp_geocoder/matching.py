"""Which establishment of a street is the station. Pure: an address and stretches in, a match out."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process

from anp_contracts.messages.locations import Quality
from anp_contracts.text import fold
from anp_geocoder.addresses import LINKS, Address, same_street, words
from anp_geocoder.coordinates import NEAR_M, Point, metres

# House numbers mostly count metres. Where they count plots, 30 of them are 15 plots a side.
NEAR_NUMBERS = 30
_NEIGHBOURHOOD_M = 1500

# Both `re` and polars read these. A POSTO may also be a clinic, a police post or a workshop.
SELLS_FUEL = (
    r"\b(POSTO|AUTOPOSTO|COMBUSTIVE[LI]S?|GASOLINA|PETROLEO|GLP|GAS|(ULTRA|LIQUI|COPA|SUPER)GA[SZ](BRAS)?)\b"
)
OTHER_POST = (
    r"SAUDE|MEDIC|POLICI|FISCAL|ATENDIMENTO|MOLAS|LAVAGEM|LAVACAO|COLETA|CORREIO|BANCARIO|TAXI|VACINA|"
    r"\b(PSF|UBS|ESF|PM|PRF|INSS)\b"
)
_COMMON = LINKS | words(
    "POSTO POSTOS AUTO AUTOPOSTO COMBUSTIVEL COMBUSTIVEIS GASOLINA PETROLEO GAS GLP COMERCIO COMERCIAL DERIVADOS "
    "LUBRIFICANTES SERVICO SERVICOS ABASTECIMENTO ABASTECEDORA CENTRO AUTOMOTIVO REDE REVENDA REVENDEDORA DEPOSITO "
    "DISTRIBUIDORA AGUA CONVENIENCIA LOJA LTDA EIRELI EPP CIA SAO SANTA SANTO NOSSA SENHORA IRMAOS FILHO FILHOS "
    "SHELL IPIRANGA PETROBRAS ALE VIBRA RAIZEN ULTRAGAZ LIQUIGAS COPAGAZ SUPERGASBRAS NACIONAL"
)


class Stretch(NamedTuple):
    """A row of `geocoder.stretches`."""

    street_type: str | None
    cep: str | None
    district: str | None
    numbers: list[int]
    kilometres: list[float | None]
    latitudes: list[float]
    longitudes: list[float]
    levels: list[int | None]
    fuel_names: list[str | None]


class Door(NamedTuple):
    number: int
    kilometre: float | None
    point: Point
    level: int | None
    fuel_name: str | None
    agreement: int
    """How many of its CEP and district are the station's."""


class Match(NamedTuple):
    how: str
    quality: Quality
    point: Point
    level: int | None


def similar_streets(name: str, known: Sequence[str]) -> list[str]:
    closest = process.extract(name, known, scorer=fuzz.ratio, score_cutoff=65, limit=5)
    return [other for other, _, _ in closest if same_street(name, other)]


def _own_words(name: str) -> set[str]:
    return set(re.findall(r"[A-Z]{3,}", fold(name))) - _COMMON


def _doors(stretch: Stretch, agreement: int, wanted: Callable[[int, str | None], object]) -> Iterator[Door]:
    for n, number in enumerate(stretch.numbers):
        if wanted(number, name := stretch.fuel_names[n]):
            point = Point(stretch.latitudes[n], stretch.longitudes[n])
            yield Door(number, stretch.kilometres[n], point, stretch.levels[n], name, agreement)


def match(address: Address, names: Sequence[str], stretches: Sequence[Stretch], exact: bool) -> Match:
    """`stretches` are those with the street's name if `exact`, or else with names like it."""
    number, kilometre, (kind, street) = address.number, address.kilometre, address.street
    of_kind = [stretch for stretch in stretches if stretch.street_type == kind]
    exact = exact and bool(of_kind or kind is None)
    ranked = [
        (each, (each.cep == (address.cep or "")) + (each.district == (address.district or "")))
        for each in of_kind or stretches
    ]
    best = max(agreement for _, agreement in ranked)
    home = [stretch for stretch, agreement in ranked if agreement == best]

    def in_reach(other: int) -> bool:
        return bool(number and other and abs(other - number) <= NEAR_NUMBERS)

    def by_kilometre(door: Door) -> float | None:
        return None if kilometre is None or door.kilometre is None else abs(door.kilometre - kilometre)

    def named(door: Door) -> bool:
        theirs = _own_words(door.fuel_name or "") - set(street.split())
        return bool(theirs) and any(theirs <= _own_words(name) for name in names)

    def plausible(door: Door) -> bool:
        """A town may have many streets of one name, so a door must lie where the CEP and district point."""
        if (by_kilometre(door) or 0) > 1:
            return False
        if door.agreement == best:
            return bool(best or exact or door.fuel_name)
        starts = (Point(stretch.latitudes[0], stretch.longitudes[0]) for stretch in home)
        return named(door) or any(metres(door.point, start) < _NEIGHBOURHOOD_M for start in starts)

    doors = [
        door
        for stretch, agreement in ranked
        for door in _doors(stretch, agreement, lambda other, fuel_name: fuel_name or in_reach(other))
        if plausible(door)
    ]
    # Along a highway, numbers start again in each settlement, and some are kilometres.
    numbered = [door for door in doors if in_reach(door.number) and (kind != "RODOVIA" or door.fuel_name)]
    rungs: dict[str, Callable[[], list[Door]]] = {
        "number": lambda: [door for door in numbered if door.number == number],
        # A chain may have two stations on one avenue, so its name does not outweigh a number far off.
        "name": lambda: [
            door for door in doors if named(door) and (in_reach(door.number) or not (number and door.number))
        ],
        "kilometre": lambda: [door for door in doors if door.fuel_name and _within(by_kilometre(door), 0.3)],
        "near-number": lambda: numbered,
    }
    for how, rung in rungs.items():
        if found := rung():
            return _best_of(
                how, found, lambda door: (named(door), door.agreement, bool(door.fuel_name)), number or 0
            )

    rest = [door for stretch in home for door in _doors(stretch, best, lambda *_: True)]
    door = min(
        rest,
        key=lambda door: (
            1e9 if (apart := by_kilometre(door)) is None else apart,
            abs(door.number - number) if number and door.number else 1e9,
            not door.fuel_name,
            door.point,
        ),
    )
    return Match("street", Quality.APPROXIMATE, door.point, door.level)


def _within(amount: float | None, limit: float) -> bool:
    return amount is not None and amount <= limit


def _best_of(how: str, doors: list[Door], merit: Callable[[Door], tuple[int, ...]], number: int) -> Match:
    if len(doors) > 1:
        top = max(map(merit, doors))
        doors = [door for door in doors if merit(door) == top]
    first = min(doors, key=lambda door: (abs(door.number - number), door.level or 9, door.point))
    if any(metres(first.point, door.point) > NEAR_M for door in doors):
        return Match("ambiguous", Quality.APPROXIMATE, first.point, first.level)
    measured = first.level in (1, 2)
    return Match(how, Quality.ADDRESS if measured else Quality.APPROXIMATE, first.point, first.level)
