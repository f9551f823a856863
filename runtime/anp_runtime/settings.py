"""Settings that every process shares. A service's own are another subclass of `Environment`."""

import json
from typing import get_args, get_origin

from pydantic import ByteSize, Field, PositiveFloat, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class Environment(BaseSettings):
    """Reads the field `some_name` from the variable `ANP_SOME_NAME`."""

    model_config = SettingsConfigDict(
        env_prefix="ANP_", extra="ignore", env_ignore_empty=True, frozen=True, enable_decoding=False
    )

    @field_validator("*", mode="before")
    @classmethod
    def _read_list(cls, value: object, info: ValidationInfo) -> object:
        """A list is JSON, or its values with commas or spaces between them."""
        kind = cls.model_fields[str(info.field_name)].annotation
        is_list = any(get_origin(each) in (tuple, list, set, frozenset) for each in (kind, *get_args(kind)))
        if not (is_list and isinstance(value, str)):
            return value
        if not value.lstrip().startswith("["):
            return value.replace(",", " ").split()
        try:
            return json.loads(value, parse_int=str)  # A list of texts may hold IBGE codes.
        except ValueError:
            raise ValueError('write the values with commas, as a,b, or in JSON, as ["a", "b"]') from None


class Stores(Environment):
    """Where one account finds the database, the broker and the blobs."""

    database_url: str = Field(repr=False)
    broker_url: str = Field(repr=False)
    blob_url: str
    """`file:///folder` or `s3://bucket/prefix`. S3 reads the usual `AWS_*` variables."""
    min_free_bytes: ByteSize = ByteSize(256 * 2**20)
    """With less free disk than this, no further file is taken or read."""


class ServiceSettings(Stores):
    http_host: str = "127.0.0.1"
    http_port: int = Field(default=0, ge=0, lt=2**16)
    """Serves /healthz, /readyz and /metrics. 0 takes any free port."""
    offline: bool = False
    """Contact no data source."""
    retry_delays: tuple[PositiveFloat, ...] = (1, 2, 5, 15, 30, 60, 120)
    """Seconds before each further attempt at a message. After the last, it is a dead letter."""
    retention_days: float = Field(default=14, ge=1)
    """How long spent batches and copies of published messages stay."""
    log_level: str = Field(default="info", pattern="(?i)^(debug|info|warning|error)$")
