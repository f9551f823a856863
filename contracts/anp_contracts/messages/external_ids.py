"""Links: the IDs that another system has for stations."""

from typing import Annotated

from pydantic import Field, StringConstraints

from anp_contracts.messages.base import Filled, Message, Overruling, Sha256

SYSTEM_NAME = r"^[a-z][a-z0-9_-]{0,39}$"
"""It is part of an address, and of a column's name in exports."""
System = Annotated[str, StringConstraints(pattern=SYSTEM_NAME)]


class LinkStations(Overruling):
    """Give stations their IDs in another system, and that system's points. Other links of it stay."""

    topic = "stations.link"
    consumers = ("resolver",)

    system: System
    name: Filled = Field(description="The file's name, for the record.")
    batch: Sha256 = Field(
        description="An Arrow IPC file in the blob store, with the columns `cnpj`, `external_id`, `latitude`, "
        "`longitude` and `keep_point`. The last is true for a row that says nothing of its link's point."
    )


class UnlinkStations(Overruling):
    """Remove a station's link to another system, or all of that system's links, with their points."""

    topic = "stations.unlink"
    consumers = ("resolver",)

    system: System
    cnpj: Annotated[str, StringConstraints(pattern=r"^[0-9A-Z]{14}$")] | None = Field(
        description="Null for every station."
    )


class LinksChanged(Message):
    """Links were made, changed or removed. The view `ops.linked_points` has the points that are in force."""

    topic = "links.changed"
    producers = ("resolver",)
    consumers = ("geocoder",)
    follows_up = True
