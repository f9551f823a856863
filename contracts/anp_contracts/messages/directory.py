"""Corrections to the station directory."""

from collections.abc import Iterable
from enum import StrEnum
from uuid import UUID

from pydantic import Field

from anp_contracts.messages.base import Filled, Message, Overruling


class StationField(StrEnum):
    LEGAL_NAME = "legal_name"
    TRADE_NAME = "trade_name"
    STREET = "street"
    NUMBER = "number"
    COMPLEMENT = "complement"
    DISTRICT = "district"
    CEP = "cep"
    IBGE_CODE = "ibge_code"

    @property
    def label(self) -> str:
        return {"cep": "CEP", "ibge_code": "IBGE code"}.get(self, self.replace("_", " "))


def fact_subjects(station_id: UUID, fields: Iterable[str]) -> list[str]:
    """How the log of decisions names a station's fields."""
    return [f"station {station_id} {field}" for field in fields]


class EditStation(Overruling):
    """Correct facts about a station. They outrank every source until they are released."""

    topic = "station.edit"
    consumers = ("resolver",)

    station_id: UUID
    facts: dict[StationField, str] = Field(
        default={}, description="Empty text says that there is no such value."
    )
    release: tuple[StationField, ...] = Field(default=(), description="Fields that follow the sources again.")


class AddAlias(Overruling):
    """Say which IBGE municipality a source's spelling means. It replaces any earlier alias of that spelling."""

    topic = "municipality.add-alias"
    consumers = ("resolver",)

    uf: Filled
    name: Filled
    ibge_code: int


class RemoveAlias(Overruling):
    """Take back the alias of a spelling. Stored rows lose the code that it gave them."""

    topic = "municipality.remove-alias"
    consumers = ("resolver",)

    uf: Filled
    name: Filled


class DirectoryChanged(Message):
    """Names, addresses or localities changed other than by a publication."""

    topic = "directory.changed"
    producers = ("resolver",)
    consumers = ("geocoder",)

    station_id: UUID | None = Field(default=None, description="Null if any station may have changed.")
