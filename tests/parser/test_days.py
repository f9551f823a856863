from datetime import date

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import Reason
from anp_parser.days import FIRST_SURVEY, parse_day, refuse_month_first
from tests.parser.files import TODAY, WEEK


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("29/02/2024", date(2024, 2, 29)),
        ("45351,99999", date(2024, 2, 29)),
        ("2024-02-29T23:59:59", date(2024, 2, 29)),
        ("29-fev-24", date(2024, 2, 29)),
        ("31/12/2026", TODAY),
        ("01/01/2027", Reason.FUTURE_DATE),
        ("29/02/2023", Reason.INVALID_DATE),
        ("01/01/1999", Reason.INVALID_DATE),
        ("06/2024", Reason.INVALID_DATE),
        ("0", Reason.INVALID_DATE),
        (" ", Reason.MISSING_DATE),
    ],
)
def test_a_day_is_read_or_refused_with_a_reason(text, expected):
    assert parse_day(text, TODAY) == expected


@seed(1)
@given(st.dates(FIRST_SURVEY, TODAY))
def test_every_spelling_gives_the_same_day(day):
    forms = [
        "%d/%m/%Y",
        "%d/%m/%y",
        "%d.%m.%Y",
        "%d/%m/%Y 00:00",
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%Y-%m-%d 13:00:00",
    ]
    texts = [
        *map(day.strftime, forms),
        f" {day.day}/{day.month}/{day.year}",
        str((day - date(1899, 12, 30)).days),
    ]
    assert {parse_day(text, TODAY) for text in texts} == {day}


@seed(1)
@given(st.text() | st.text("0123456789/-. :", max_size=12))
def test_any_text_gives_a_reason_or_a_past_day(text):
    result = parse_day(text, TODAY)
    assert isinstance(result, Reason) or FIRST_SURVEY <= result <= TODAY


@pytest.mark.parametrize(
    ("rows", "week", "refused"),
    [
        ({"06/09/2025": 5, "06/10/2025": 5, "06/13/2025": 1}, None, True),
        ({"06/09/2025": 5, "06/10/2025": 5}, None, True),
        ({"06/24/2025": 5}, None, True),
        ({"06/09/2025": 5}, WEEK, True),
        ({"09/06/2025": 5, "10/06/2025": 5}, None, False),
        ({"09/06/2025": 5, "10/06/2025": 5, "06/13/2025": 1}, None, False),
        ({"09/06/2025": 5, "06/10/2025": 1}, WEEK, False),
        ({"01/03/2025": 5, "01/04/2025": 5, "15/04/2025": 1}, None, False),
        ({"2025-06-09": 5, "2025-06-10": 5, "2025-06-11": 5, "10/06/0204": 1}, None, False),
        ({"03/01/2005": 1, "01/04/2011": 1, "12/02/2020": 1}, None, False),
        ({"2025-09-06": 5, "2025-10-06": 5, "13/06/2025": 5}, None, True),
        ({"2025-06-09": 5, "2025-06-10": 5, "13/06/2025": 5}, None, False),
    ],
)
def test_a_file_is_refused_only_if_its_dates_fit_better_month_first(rows, week, refused):
    try:
        refuse_month_first(rows, TODAY, week)
        code = None
    except BadFile as error:
        code = error.code
    assert code == ("ambiguous-dates" if refused else None)
