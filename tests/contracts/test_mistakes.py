"""What a person reads when a value is wrong."""

from uuid import uuid4

import pytest
from pydantic import ValidationError

from anp_api.console.page import Paging
from anp_contracts.messages.dead_letters import DiscardDeadLetters
from anp_contracts.messages.directory import AddAlias
from anp_contracts.messages.external_ids import UnlinkStations
from anp_contracts.messages.locations import ObservedPoint, ReviewLocation
from anp_contracts.mistakes import mistakes
from anp_contracts.sources.resellers import ResellersQuery

SIGNED = {"by": "Ana", "reason": "Seen"}
POINT = {"source": "A visit", "observed_on": "2025-03-01", "latitude": -8, "longitude": -35}
GOOD = {
    ObservedPoint: POINT,
    ReviewLocation: SIGNED | {"station_id": uuid4(), "evidence": [POINT]},
    AddAlias: SIGNED | {"uf": "SP", "name": "SAMPA", "ibge_code": 3550308},
    DiscardDeadLetters: SIGNED | {"service": "parser", "letter_ids": []},
    UnlinkStations: SIGNED | {"system": "erp", "cnpj": None},
}


@pytest.mark.parametrize(
    ("kind", "wrong", "said"),
    [
        (
            ObservedPoint,
            {"sha256": "abc"},
            "The SHA-256 must be 64 characters from 0 to 9 and a to f, as `sha256sum` prints them.",
        ),
        (
            ObservedPoint,
            {"latitude": "north", "longitude": 181},
            "The latitude must be a number. The longitude must be at most 180.",
        ),
        (
            ObservedPoint,
            {"observed_on": "2025-02-30"},
            "The day of the observation must be a day, written as 2024-06-30.",
        ),
        (ReviewLocation, {"candidate_id": "3f"}, "The candidate must be a whole ID, as the list shows it."),
        (ReviewLocation, {"evidence": [POINT] * 21}, "The evidence must have at most 20 values."),
        (AddAlias, {"by": " ", "ibge_code": ""}, "Give your name. Give the municipality's IBGE code."),
        (AddAlias, {"reason": "a" * 2001}, "The reason must have at most 2000 characters."),
        (AddAlias, {"name": "a\x00"}, "The name has a character or a form that is not allowed."),
        (
            DiscardDeadLetters,
            {"letter_ids": ["x", "y"]},
            "Each dead letter must be a whole ID, as the list shows it.",
        ),
        (
            UnlinkStations,
            {"system": "1"},
            "The system must be a small letter, then up to 39 small letters, digits, - or _.",
        ),
        (Paging, {"page": 0}, "The page must be at least 1."),
        (
            ResellersQuery,
            {"endpoint": "glp", "municipio": "Recife"},
            "A municipality needs its state, since names repeat between states.",
        ),
        (ResellersQuery, {"endpoint": "gas"}, "The endpoint must be 'combustivel' or 'glp'."),
    ],
)
def test_each_wrong_field_gets_one_sentence(kind, wrong, said):
    with pytest.raises(ValidationError) as caught:
        kind(**GOOD.get(kind, {}) | wrong)
    assert mistakes(caught.value) == said
