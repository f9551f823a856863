"""A station's identity, which follows from its CNPJ alone."""

from uuid import NAMESPACE_URL, UUID, uuid5

STATION_NAMESPACE = uuid5(NAMESPACE_URL, "urn:anp-ingest:station")


def station_id(cnpj: str) -> UUID:
    """The public ID, the same on every installation."""
    return uuid5(STATION_NAMESPACE, cnpj)


def station_key(cnpj: str) -> int:
    """The compact form that tables join on: the CNPJ without its check digits, read in base 36."""
    return int(cnpj[:12], 36)
