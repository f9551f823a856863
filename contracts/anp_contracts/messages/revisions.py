"""Publication, and what people decide about it."""

from enum import StrEnum
from uuid import UUID

from pydantic import Field

from anp_contracts.messages.base import Decision, ImportEvent, Value
from anp_contracts.messages.rows import Content, Dataset


class Cause(StrEnum):
    IMPORT = "import"
    APPROVAL = "approval"
    REJUDGED = "rejudged"
    REVERTED = "reverted"
    ROLLBACK = "rollback"


class Doubt(Value):
    """One reason for holding an import."""

    code: str
    message: str


class RevisionPublished(ImportEvent):
    """A dataset's pointer moved."""

    topic = "revision.published"
    producers = ("publisher",)
    consumers = ("resolver", "geocoder")

    change_no: int = Field(description="Its position in the feed of changes, which is in commit order.")
    cause: Cause
    dataset: Dataset
    content: Content | None = Field(description="What is current now. Null if a rollback left nothing.")
    supersedes: UUID | None


class RevisionHeld(ImportEvent):
    """An import waits for a person."""

    topic = "revision.held"
    producers = ("publisher",)
    consumers = ()

    dataset: Dataset
    revision_id: UUID
    doubts: tuple[Doubt, ...]


class ApproveImport(Decision):
    """Publish a held import, or let in bytes that were rejected or rolled back."""

    topic = "import.approve"
    consumers = ("publisher",)

    import_id: UUID


class RejectImport(Decision):
    """Keep a held import's bytes out."""

    topic = "import.reject"
    consumers = ("publisher",)

    import_id: UUID


class RollBack(Decision):
    """Withdraw a current revision. The one before it, if any, is current again."""

    topic = "revision.roll-back"
    consumers = ("publisher",)

    revision_id: UUID
