"""The console's settings."""

from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from anp_runtime.settings import Environment


class ConsoleSettings(Environment):
    console_password: Annotated[str, StringConstraints(strip_whitespace=True)] = Field(default="", repr=False)
    """With none, nobody can sign in."""
    console_session_hours: float = Field(default=12, gt=0, le=24 * 365)
    trace_url: str | None = None
    """The address of a trace in the operator's viewer."""

    @field_validator("trace_url")
    @classmethod
    def _is_a_template(cls, url: str | None) -> str | None:
        if url and not (url.startswith(("http://", "https://")) and "{trace_id}" in url):
            raise ValueError("give an http:// or https:// address with {trace_id} where the ID goes")
        return url
