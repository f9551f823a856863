"""The fetcher's limits and budgets."""

from pydantic import Field, PositiveInt

from anp_runtime.http_guard import HttpSettings

MIB = 2**20


class FetcherSettings(HttpSettings):
    max_archive_bytes: PositiveInt = 30 * MIB
    max_content_bytes: PositiveInt = 250 * MIB
    max_cnefe_bytes: PositiveInt = 1024 * MIB
    # One request a second draws 429 by the thirteenth.
    api_pace_seconds: float = Field(default=5, ge=0)
    api_max_pages: PositiveInt = 20
    api_max_requests: PositiveInt = 40
    api_max_bytes: PositiveInt = 64 * MIB
    api_max_seconds: float = Field(default=600, gt=0, le=1200)
