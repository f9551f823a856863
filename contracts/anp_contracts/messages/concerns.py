"""What a person says of the troubles that `anp status` lists."""

from pydantic import Field

from anp_contracts.messages.base import Decision, Filled


class Dismiss(Decision):
    """Stop listing troubles that nobody can or will mend. Nothing else changes."""

    topic = "concerns.dismiss"
    consumers = ("publisher",)

    keys: tuple[Filled, ...] = Field(min_length=1, description="From `concerns` in `anp status --json`.")
