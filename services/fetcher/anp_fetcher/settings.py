"""The fetcher's limits and budgets."""

from pydantic import Field, PositiveInt

from anp_contracts.sizes import MIB, SizeLimits
from anp_runtime.http_guard import HttpSettings


class FetcherSettings(SizeLimits, HttpSettings):
    max_pause_hours: float = Field(default=48, gt=0, le=24 * 365)
    """How long a host's Retry-After may keep a line still before its downloads fail."""
    # One request a second draws 429 by the thirteenth.
    api_pace_seconds: float = Field(default=5, ge=0)
    api_max_pages: PositiveInt = 20
    api_max_requests: PositiveInt = 40
    api_max_bytes: PositiveInt = 64 * MIB
    api_max_seconds: float = Field(default=600, gt=0, le=1200)
