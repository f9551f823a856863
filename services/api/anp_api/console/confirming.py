"""Actions that lose something, and so are confirmed on a second page."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from anp_api.console.page import Page
from anp_contracts.messages.base import Command
from anp_runtime.database import Connection


@dataclass(frozen=True)
class Question:
    heading: str
    consequences: Sequence[str]
    button: str

    @property
    def digest(self) -> str:
        """The confirmation carries it, and so counts only for the consequences that the person read."""
        return sha256(repr(self).encode()).hexdigest()


@dataclass(frozen=True)
class CarefulPage(Page):
    question: Callable[[Connection, Sequence[Command]], Awaitable[Question | None]] = field(kw_only=True)
    """What to ask before these commands are sent, if anything."""
