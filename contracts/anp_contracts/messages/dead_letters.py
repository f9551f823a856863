"""Messages that a service gave up on."""

from uuid import UUID

from anp_contracts.messages.base import Decision, ImportEvent
from anp_contracts.vocabulary import WORKERS


class ImportStuck(ImportEvent):
    """One of the import's messages is a dead letter. Its siblings stop waiting for it."""

    topic = "import.stuck"
    producers = WORKERS
    consumers = ("publisher",)


class DeadLetterDecision(Decision):
    """Every service receives it, and the one that is named acts."""

    consumers = WORKERS

    service: str
    letter_ids: tuple[UUID, ...]


class ReplayDeadLetters(DeadLetterDecision):
    """Send dead letters back to the service that failed them."""

    topic = "dead-letters.replay"


class DiscardDeadLetters(DeadLetterDecision):
    """Give up on dead letters. A copy of each is kept."""

    topic = "dead-letters.discard"
