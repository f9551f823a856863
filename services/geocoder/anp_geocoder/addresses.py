"""Addresses in one spelling, and when two spellings mean the same place."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import enderecobr
from rapidfuzz.distance import OSA

from anp_contracts.places import UF_CODES
from anp_contracts.text import fold

RawAddress = Mapping[str, Any]
"""As the SQL function `geocoder.address` builds it."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TYPES = words(
    "RUA AVENIDA RODOVIA RODOVIARIA ESTRADA TRAVESSA ALAMEDA PRACA LARGO VIA VIELA BECO LADEIRA PASSAGEM "
    "BOULEVARD SERVIDAO OUTROS"
)
LINKS = words("DE DA DO DAS DOS E")
_TITLES = words(
    "DOUTOR DOUTORA PROFESSOR PROFESSORA ENGENHEIRO PRESIDENTE GOVERNADOR PREFEITO SENADOR DEPUTADO VEREADOR "
    "MINISTRO DESEMBARGADOR MARECHAL GENERAL CORONEL MAJOR CAPITAO TENENTE ALMIRANTE BRIGADEIRO COMENDADOR "
    "PADRE MONSENHOR JORNALISTA"
)
_ROMAN = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_NUMERALS = (
    {fold(enderecobr.numero_por_extenso(n)): n for n in (*range(1, 20), *range(20, 101, 10))}
    | {text: n for n in range(2, 40) if len(text := "X" * (n // 10) + _ROMAN[n % 10]) > 1}
    | {"1O": 1, "PRIMEIRO": 1, "CATORZE": 14, "QUATORZE": 14}
)
_TOKEN = re.compile(r"1O\b|[A-Z]+|[0-9]+")
_DIGITS = re.compile("[0-9]+")
_KILOMETRE = re.compile(r"(?<![A-Z])KM[\s.:-]*(\d{1,4})(?:[.,](\d{1,3})|\s*\+\s*(\d{1,3}))?", re.ASCII)
# Some states put a letter before or after their own two: ERS-130, MGC-259.
_HIGHWAY = re.compile(rf"\bE?(BR|{'|'.join(UF_CODES)})[CT]? ?(\d{{2,3}})\b")
_LAST_PART = re.compile(r"(.*?\S)\s*,\s*(?:N[O°º.]*\s*)?(\d[^,]*|S[./ ]*N[^,]*|)(?:,.*)?", re.DOTALL)
# In ANP's workbooks, a number such as 12-10 has become that day of the current year.
_DATE_SERIALS = range(44_000, 50_000)
_HOUSE = re.compile(r"\s*(?:N[O°º.]*\s*)?(\d{1,2}[.-]\d{2,3}(?!\d)|\d{1,6})", re.ASCII)


class Street(NamedTuple):
    kind: str | None
    name: str
    """Without its kind and linking words, and with its numbers in digits. A highway's is its code: `BR 116`."""


class Address(NamedTuple):
    street: Street
    number: int | None
    kilometre: float | None
    district: str | None
    cep: str | None


def _street_alone(text: str) -> str:
    """Without abbreviations, a kilometre, or the remark in brackets that the post office adds to a name."""
    return str(enderecobr.padronizar_logradouros(_KILOMETRE.split(text.upper())[0].partition(" (")[0]))


@lru_cache(2**14)
def street_of(text: str) -> Street:
    tokens = _TOKEN.findall(_street_alone(text))
    text = " ".join(tokens)
    kind = tokens[0].replace("RODOVIARIA", "RODOVIA") if len(tokens) > 1 and tokens[0] in _TYPES else None
    # Streets in planned cities have codes that look like a state's highways: RUA SC 12.
    if (highway := _HIGHWAY.search(text)) and (highway[1] == "BR" or kind in (None, "RODOVIA", "ESTRADA")):
        return Street("RODOVIA", f"{highway[1]} {int(highway[2])}")
    while len(tokens) > 1 and tokens[0] in _TYPES:
        del tokens[0]
    name: list[str] = []
    for token in [token for token in tokens if token not in LINKS] or tokens:
        value = _NUMERALS.get(token)
        if value and value < 10 and name and re.fullmatch("[2-9]0", name[-1]):
            value += int(name.pop())
        name.append(str(value) if value else token.lstrip("0") or "0")
    return Street(kind, " ".join(name))


@lru_cache(2**14)
def district_of(text: str) -> str:
    return " ".join(word for word in _TOKEN.findall(enderecobr.padronizar_bairros(text)) if word not in LINKS)


def _street_and_number(raw: RawAddress) -> tuple[str, str]:
    street, number = (raw.get("street") or "").upper(), (raw.get("number") or "").upper()
    if not number and (parts := _LAST_PART.fullmatch(_KILOMETRE.sub("", street))):
        return parts[1], parts[2]
    return street, number


def spelled_out(raw: RawAddress) -> str:
    return _street_alone(_street_and_number(raw)[0])


def standardise(raw: RawAddress) -> Address:
    street, number = _street_and_number(raw)
    kilometre = None
    if km := _KILOMETRE.search(f"{number}|{raw.get('street')}|{raw.get('complement')}".upper()):
        kilometre = float(f"{km[1]}.{km[2] or 0}") + int(km[3] or 0) / 1000
    # Bauru numbers its houses by block, as 23-39, which the census writes as 2339.
    house = int("".join(_DIGITS.findall(found[1]))) if (found := _HOUSE.match(number)) else 0
    return Address(
        street_of(street),
        house if house and house not in _DATE_SERIALS else None,
        kilometre,
        district_of(raw.get("district") or "") or None,
        raw.get("cep"),
    )


def _same_word(one: str, other: str, last: bool) -> bool:
    short, long = sorted((one, other), key=len)
    if long.startswith(short) and (not last or len(short) >= 4 or short == long):
        return True
    return len(short) >= 4 and OSA.distance(short, long) <= (2 if len(short) >= 8 else 1)


def same_street(one: str, other: str) -> bool:
    """Whether two names differ only by abbreviations, slips, a title or a middle name. Numbers must be equal."""
    if _DIGITS.findall(one) != _DIGITS.findall(other):
        return False
    if one.replace(" ", "") == other.replace(" ", ""):
        return True
    short, long = sorted((one.split(), other.split()), key=len)
    readings = [long]
    if len(long) == len(short) + 1 and len(short) > 1:
        readings = [long[:n] + long[n + 1 :] for n in range(long[0] not in _TITLES, len(long) - 1)]
    distinctive = max(map(len, short), default=0) >= (4 if len(short) > 1 else 6)
    return distinctive and any(
        all(_same_word(word, reading[n], last=n == len(short) - 1) for n, word in enumerate(short))
        for reading in readings
        if len(reading) == len(short)
    )


def same_door(one: RawAddress, other: RawAddress) -> bool:
    """False if the street, number or kilometre differ. Sources spell one address in many ways, and omit parts."""
    if one == other:
        return True
    a, b = standardise(one), standardise(other)
    short, long = sorted((a.street.name, b.street.name), key=len)
    lengthened = a.number is not None and a.number == b.number and long.startswith(f"{short} ")
    return (
        (not short or lengthened or same_street(short, long))
        and (a.number is None or b.number is None or a.number == b.number)
        and (a.kilometre is None or b.kilometre is None or abs(a.kilometre - b.kilometre) < 1)
    )
