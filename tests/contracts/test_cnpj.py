import brutils
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from anp_contracts.cnpj import check_digits, format_cnpj, parse_cnpj
from anp_contracts.vocabulary import Reason

numeric = st.integers(1, 10**12 - 1).map("{:012}".format)
alphanumeric = st.text("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", min_size=12, max_size=12).filter(
    lambda s: s.strip("0")
)
cnpjs = (numeric | alphanumeric).map(lambda first12: first12 + check_digits(first12))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("11222333000181", "11222333000181"),
        (" 11.222.333/0001-81\xa0", "11222333000181"),
        ("11222333/0001-81", "11222333000181"),
        ("11222333000181.0", "11222333000181"),
        ("12.ABC.345/01DE-35", "12ABC34501DE35"),
        ("12abc34501de35", "12ABC34501DE35"),
        ("11,222,333,000,181", "11222333000181"),
        ("191", "00000000000191"),
        ("", Reason.MISSING_CNPJ),
        ("  ", Reason.MISSING_CNPJ),
        ("11222333000182", Reason.CNPJ_CHECKSUM_INVALID),
        ("12ABC34501DE36", Reason.CNPJ_CHECKSUM_INVALID),
        ("192", Reason.CNPJ_MALFORMED),
        ("00000000000000", Reason.CNPJ_MALFORMED),
        ("111222333000181", Reason.CNPJ_MALFORMED),
        ("1,12E+13", Reason.CNPJ_MALFORMED),
        ("-191", Reason.CNPJ_MALFORMED),
        ("١١٢٢٢٣٣٣٠٠٠١٨١", Reason.CNPJ_MALFORMED),
        ("12ABC34501DEAB", Reason.CNPJ_MALFORMED),
    ],
)
def test_a_cnpj_is_read_or_refused_with_a_reason(text, expected):
    assert parse_cnpj(text) == expected


@seed(1)
@given(cnpjs)
def test_every_spelling_gives_the_same_cnpj(cnpj):
    spellings = [cnpj, format_cnpj(cnpj), cnpj.lower(), *([str(int(cnpj))] if cnpj.isdigit() else [])]
    assert {parse_cnpj(text) for text in spellings} == {cnpj}


@seed(1)
@given(cnpjs, st.integers(1, 99))
def test_other_check_digits_are_refused(cnpj, offset):
    assert parse_cnpj(f"{cnpj[:12]}{(int(cnpj[12:]) + offset) % 100:02}") is Reason.CNPJ_CHECKSUM_INVALID


@seed(1)
@given(numeric.filter(lambda digits: len(set(digits)) > 1))
def test_check_digits_agree_with_another_implementation(first12):
    assert brutils.is_valid_cnpj(first12 + check_digits(first12))


@seed(1)
@given(st.text() | st.text("0123456789./-AE, ", max_size=20))
def test_any_text_gives_a_reason_or_a_valid_cnpj(text):
    result = parse_cnpj(text)
    assert isinstance(result, Reason) or (len(result), result[12:]) == (14, check_digits(result[:12]))
