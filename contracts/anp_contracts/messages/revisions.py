"""Publication, and what people decide about it."""

from enum import StrEnum
from uuid import UUID

from pydantic import Field

from anp_contracts.messages.base import Decision, ImportEvent, Overruling, Value
from anp_contracts.messages.rows import Content, Dataset


class Cause(StrEnum):
    IMPORT = "import"
    APPROVAL = "approval"
    REJUDGED = "rejudged"
    REVERTED = "reverted"
    ROLLBACK = "rollback"
    WITHDRAWAL = "withdrawal"


class Doubt(Value):
    """One reason for holding an import."""

    code: str
    message: str


AGAINST_EARLIER_WEEK = frozenset(("too-few-rows", "missing-fuel", "price-level"))
"""The codes of the doubts that the approval of an earlier week can lift."""


class RevisionPublished(ImportEvent):
    """A dataset's pointer moved."""

    topic = "revision.published"
    producers = ("publisher",)
    consumers = ("resolver", "geocoder")
    follows_up = True

    change_no: int = Field(description="Its position in the feed of changes, which is in commit order.")
    cause: Cause
    dataset: Dataset
    content: Content | None = Field(description="What is current now. Null if nothing is.")
    supersedes: UUID | None


class RevisionWithdrawn(ImportEvent):
    """A revision left all public reach. If it was current, RevisionPublished is sent too."""

    topic = "revision.withdrawn"
    producers = ("publisher",)
    consumers = ("geocoder",)
    follows_up = True

    dataset: Dataset
    revision_id: UUID


class RevisionHeld(ImportEvent):
    """An import waits for a person."""

    topic = "revision.held"
    producers = ("publisher",)
    consumers = ()

    dataset: Dataset
    revision_id: UUID
    doubts: tuple[Doubt, ...]


class ApproveImport(Overruling):
    """Make an import's revision current: one that is held, kept out or superseded."""

    topic = "import.approve"
    consumers = ("publisher",)

    import_id: UUID


class RejectImport(Decision):
    """Keep a held import's bytes out."""

    topic = "import.reject"
    consumers = ("publisher",)

    import_id: UUID


class RollBack(Decision):
    """Undo a current revision. What readers saw before it is current again."""

    topic = "revision.roll-back"
    consumers = ("publisher",)

    revision_id: UUID


class Withdraw(Decision):
    """Take a revision, current or not, out of all public reach. Its record and its source bytes stay."""

    topic = "revision.withdraw"
    consumers = ("publisher",)

    revision_id: UUID
