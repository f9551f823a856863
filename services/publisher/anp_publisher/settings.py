"""The publisher's settings."""

from pydantic import Field

from anp_runtime.settings import Environment


class PublisherSettings(Environment):
    staging_days: float = Field(default=30, ge=0, le=36_500)
    """How long the rows of a failed, rejected, withdrawn, outdated or abandoned import are kept."""
