"""Settings that every process shares. A service's own are another subclass of `Environment`."""

from pydantic import Field, PositiveFloat
from pydantic_settings import BaseSettings, SettingsConfigDict


class Environment(BaseSettings):
    """Reads the field `some_name` from the variable `ANP_SOME_NAME`."""

    model_config = SettingsConfigDict(env_prefix="ANP_", extra="ignore", env_ignore_empty=True, frozen=True)


class Stores(Environment):
    """Where one account finds the database, the broker and the blobs."""

    database_url: str = Field(repr=False)
    broker_url: str = Field(repr=False)
    blob_url: str
    """`file:///folder` or `s3://bucket/prefix`. S3 reads the usual `AWS_*` variables."""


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
