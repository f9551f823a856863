"""Corrections to the station directory."""

from enum import StrEnum
from uuid import UUID

from pydantic import Field

from anp_contracts.messages.base import Decision, Filled, Message


class StationField(StrEnum):
    LEGAL_NAME = "legal_name"
    TRADE_NAME = "trade_name"
    STREET = "street"
    NUMBER = "number"
    COMPLEMENT = "complement"
    DISTRICT = "district"
    CEP = "cep"
    IBGE_CODE = "ibge_code"


class EditStation(Decision):
    """Correct facts about a station. They outrank every source until they are released."""

    topic = "station.edit"
    consumers = ("resolver",)

    station_id: UUID
    facts: dict[StationField, str] = Field(
        default={}, description="Empty text says that there is no such value."
    )
    release: tuple[StationField, ...] = Field(default=(), description="Fields that follow the sources again.")


class AddAlias(Decision):
    """Say which IBGE municipality a source's spelling means."""

    topic = "municipality.add-alias"
    consumers = ("resolver",)

    uf: Filled
    name: Filled
    ibge_code: int


class DirectoryChanged(Message):
    """Names, addresses or localities changed other than by a publication."""

    topic = "directory.changed"
    producers = ("resolver",)
    consumers = ("geocoder",)

    station_id: UUID | None = Field(default=None, description="Null if any station may have changed.")
