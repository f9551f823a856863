"""The console's settings."""

from pydantic import Field

from anp_runtime.settings import Environment


class ConsoleSettings(Environment):
    console_password: str = Field(default="", repr=False)
    """With none, nobody can sign in."""
    console_session_hours: float = Field(default=12, gt=0, le=24 * 365)
    trace_url: str | None = Field(default=None, pattern=r"^https?://.*\{trace_id\}")
    """The address of a trace in the operator's viewer, with `{trace_id}` where its ID goes."""
