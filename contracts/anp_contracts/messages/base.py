"""What every message has, and the values that identify an import."""

from datetime import UTC, datetime
from typing import Annotated, ClassVar
from uuid import UUID, uuid4

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints

Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Filled = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000, pattern=r"^[^\x00]*$")
]

OPERATORS = ("operator", "api")
"""The accounts of the CLI and of the console."""


def now() -> datetime:
    return datetime.now(UTC)


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Message(Value):
    """Adding an optional field keeps `version`; any other change raises it."""

    topic: ClassVar[str]
    """The routing key. It alone tells a consumer what a message is, since the broker checks who may use it."""
    version: ClassVar[int] = 1
    producers: ClassVar[tuple[str, ...]]
    consumers: ClassVar[tuple[str, ...]]
    urgent: ClassVar[bool] = False
    """A command that overtakes the messages waiting in its queue."""
    follows_up: ClassVar[bool] = False
    """It tells of a change that is made already. A consumer that never handles it is left behind."""

    message_id: UUID = Field(default_factory=uuid4)
    sent_at: AwareDatetime = Field(default_factory=now)


class Command(Message):
    """Something that an operator asks for."""

    producers = OPERATORS


class Decision(Command):
    """A command that is recorded with who gave it and why."""

    by: Filled
    reason: Filled
    seen: int | None = Field(
        default=None,
        ge=0,
        lt=2**63,
        description="The newest `decision_no` in `ops.decision_log` when its maker looked. "
        "It is refused if its subject has a later one.",
    )


class Overruling(Decision):
    """A decision that may replace another person's, though nothing in it shows that its maker knows of that one."""

    overrule: bool = Field(
        default=False, description="Its maker knows of that decision, and means to replace it."
    )


class Import(Value):
    """One file's passage through the services. Its ID is also the ID of its trace."""

    import_id: UUID = Field(default_factory=uuid4)
    run_id: UUID
    run_size: int = Field(ge=1, description="How many imports share the run, and are judged together.")
    name: str = Field(description="The file's name, for people. Nothing is read from it.")
    url: str | None = None
    origin: Sha256 | None = Field(
        default=None,
        description="For a local file, a digest of its machine and path. A mended copy has the same.",
    )
    started_at: AwareDatetime = Field(default_factory=now)
    stage_only: bool = Field(default=False, description="Hold it for review even if it passes the gates.")


class Source(Value):
    """Archived bytes. Their checksum is their key in the blob store."""

    sha256: Sha256
    size: int
    fetched_at: AwareDatetime = Field(description="The time of fetch or hand-over, which orders revisions.")
    address_changed: bool = Field(default=False, description="The URL served other bytes the time before.")


class ImportEvent(Message):
    """Something that happened to one import."""

    import_: Import
