"""The CNPJ: twelve letters or digits, then two check digits."""

import re
from operator import mul

from anp_contracts.vocabulary import Reason

_WEIGHTS = (6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)
_WHOLE = re.compile(r"[0-9A-Z]{12}[0-9]{2}")
_MASKED = re.compile(r"([0-9A-Z]{1,2})\.?([0-9A-Z]{3})\.?([0-9A-Z]{3})/?([0-9A-Z]{4})-?([0-9]{2})")
# A numeric cell drops leading zeros, and a table library writes it back with a zero fraction.
_NUMBER = re.compile(r"([0-9]{3,14})(?:[.,]0+)?")


def check_digits(first12: str) -> str:
    """The last two characters of a CNPJ. A character is worth its ASCII code less that of `0`."""
    values = [code - 48 for code in first12.encode("ascii")]
    first = -sum(map(mul, values, _WEIGHTS[1:])) % 11 % 10
    second = -sum(map(mul, [*values, first], _WEIGHTS)) % 11 % 10
    return f"{first}{second}"


def parse_cnpj(text: str) -> str | Reason:
    """The fourteen bare characters, or why there are none. A Reason is a str too: test for it first."""
    bare = "".join(text.split())
    if not bare:
        return Reason.MISSING_CNPJ
    if not bare.isascii():
        return Reason.CNPJ_MALFORMED
    if match := _NUMBER.fullmatch(bare) or _MASKED.fullmatch(bare.upper()):
        bare = "".join(match.groups())
    else:
        return Reason.CNPJ_MALFORMED
    cnpj = bare.zfill(14) if bare.isdigit() else bare
    # All zeros pass the arithmetic, and are a placeholder.
    if not _WHOLE.fullmatch(cnpj) or not cnpj.strip("0"):
        return Reason.CNPJ_MALFORMED
    if check_digits(cnpj[:12]) == cnpj[12:]:
        return cnpj
    return Reason.CNPJ_CHECKSUM_INVALID if len(bare) == 14 else Reason.CNPJ_MALFORMED


def format_cnpj(cnpj: str) -> str:
    return f"{cnpj[:2]}.{cnpj[2:5]}.{cnpj[5:8]}/{cnpj[8:12]}-{cnpj[12:]}"
