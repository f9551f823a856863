"""The CNPJ: twelve letters or digits, then two check digits."""

import re
from operator import mul

from anp_contracts.vocabulary import Reason

_FIRST_WEIGHTS = (5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)
_SECOND_WEIGHTS = (6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3)
_FIRST_OF_ZEROS, _SECOND_OF_ZEROS = (ord("0") * sum(weights) for weights in (_FIRST_WEIGHTS, _SECOND_WEIGHTS))
_MASKED = re.compile(
    r"([0-9A-Z]{1,2})\.?([0-9A-Z]{3})\.?([0-9A-Z]{3})/?([0-9A-Z]{4})-?([0-9]{2})", re.ASCII | re.I
)
# A numeric cell drops leading zeros, and may be written back with a zero fraction or with thousands marks.
_NUMBER = re.compile(r"([0-9]{3,14})(?:[.,]0+)?")
_GROUPED = re.compile(r"([0-9]{1,2})?[.,]?([0-9]{1,3})[.,]([0-9]{3})[.,]([0-9]{3})[.,]([0-9]{3})")


def check_digits(first12: str) -> str:
    """The last two characters of a CNPJ. A character is worth its ASCII code less that of `0`."""
    codes = first12.encode("ascii")
    first = (_FIRST_OF_ZEROS - sum(map(mul, codes, _FIRST_WEIGHTS))) % 11 % 10
    second = (_SECOND_OF_ZEROS - sum(map(mul, codes, _SECOND_WEIGHTS)) - 2 * first) % 11 % 10
    return f"{first}{second}"


def parse_cnpj(text: str) -> str | Reason:
    """The fourteen bare characters, or why there are none. A Reason is a str too: test for it first."""
    bare = "".join(text.split())
    if not bare:
        return Reason.MISSING_CNPJ
    match = _NUMBER.fullmatch(bare) or _MASKED.fullmatch(bare) or _GROUPED.fullmatch(bare)
    if not match:
        return Reason.CNPJ_MALFORMED
    bare = "".join(match.groups("")).upper()
    cnpj = bare.zfill(14)
    if check_digits(cnpj[:12]) != cnpj[12:]:
        return Reason.CNPJ_CHECKSUM_INVALID if len(bare) == 14 else Reason.CNPJ_MALFORMED
    # All zeros pass the arithmetic, and are a placeholder. Only a number can have lost leading zeros.
    return cnpj if cnpj.strip("0") and (len(bare) == 14 or bare.isdigit()) else Reason.CNPJ_MALFORMED


def format_cnpj(cnpj: str) -> str:
    return f"{cnpj[:2]}.{cnpj[2:5]}.{cnpj[5:8]}/{cnpj[8:12]}-{cnpj[12:]}"
