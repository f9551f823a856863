"""Each trouble, in the words that `anp status`, the console and a notification all use."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from anp_contracts.sizes import MIB
from anp_contracts.vocabulary import ErrorCode

Row = Mapping[str, Any]

STALE_DAYS = 15
"""ANP publishes a week within days of its end, and now and then a week late."""

# The parser's own messages quote the file, so they must not leave the installation.
FAULTS_OF_FILES = {
    ErrorCode.MALFORMED_ZIP: "The file is a damaged ZIP or workbook.",
    ErrorCode.MALFORMED_XML: "The workbook is damaged.",
    ErrorCode.MALFORMED_JSON: "The file is not the JSON that its source sends.",
    ErrorCode.MALFORMED_TEXT: "The file's text cannot be read.",
    ErrorCode.DAMAGED_BY_SPREADSHEET: "A spreadsheet program has changed the file's values.",
    ErrorCode.AMBIGUOUS_DATES: "The file's dates can be read in two ways.",
    ErrorCode.AMBIGUOUS_DATASET: "The file mixes several datasets.",
    ErrorCode.MISSING_SHEET: "The workbook lacks a sheet.",
    ErrorCode.UNKNOWN_HEADER: "The file has a header that no layout knows.",
    ErrorCode.REPEATED_HEADER: "The file has a column twice.",
    ErrorCode.MISSING_COLUMN: "The file lacks an essential column.",
    ErrorCode.NO_ROWS: "No row of the file was accepted.",
    ErrorCode.LIMIT_EXCEEDED: "The file is larger than a limit.",
    ErrorCode.NOT_A_DATA_FILE: "It is not a data file.",
    ErrorCode.INCOMPLETE_RUN: "The resellers API could not be read to its end.",
}
QUOTE_NO_FILE = (
    ErrorCode.DOWNLOAD_FAILED,
    ErrorCode.ADDRESS_REFUSED,
    ErrorCode.DISCARDED,
    ErrorCode.COUNT_MISMATCH,
    ErrorCode.LOST,
)


@dataclass(frozen=True)
class Kind:
    level: Literal["unhealthy", "person", "notice"]
    advice: str
    path: str = "/"
    """The console's page that lists them."""
    dismissible: bool = False


KINDS = {
    "disk": Kind("unhealthy", "Free some room. The work then goes on by itself."),
    "broker": Kind("unhealthy", "A local stack mends it by itself. Elsewhere, see the runbook."),
    "down": Kind("unhealthy", "Its messages wait in its queue. Its log says why."),
    "held": Kind("person", "See `anp review list`.", "/review"),
    "stuck": Kind("person", "Mend the cause, then `anp dlq replay ID`.", "/dead-letters"),
    "failed": Kind("person", "Import a mended file, or `anp dismiss ID`.", "/imports?outcome=failed", True),
    "source": Kind("person", "Try `anp discover`, or `anp dismiss NAME`.", dismissible=True),
    "stale": Kind("person", "Try `anp discover`, or `anp dismiss stale`.", dismissible=True),
    "missing": Kind("person", "Try `anp discover --since DATE`, or `anp dismiss missing`.", dismissible=True),
    "untold": Kind("person", "Check the address, then try `anp notify`."),
    "paused": Kind("notice", "The downloads go on by themselves."),
    "behind": Kind("notice", "Mend the cause, then `anp dlq replay ID`.", "/dead-letters", True),
}


@dataclass(frozen=True)
class Concern:
    kind: str
    subject: str
    cause: str
    """It never quotes a file."""
    identity: str = ""
    """With the kind, it stays the same for as long as this is the same trouble."""
    id: str = ""
    """What a command calls it."""
    path: str = "/"
    """Its page in the console."""
    detail: str | None = None
    """The cause in full, for operators only."""
    started_at: datetime | None = None
    """Of its import."""

    @property
    def key(self) -> str:
        return f"{self.kind} {self.identity}".strip()

    @property
    def level(self) -> str:
        return KINDS[self.kind].level


def of_health(status: Row) -> Iterator[Concern]:
    if status["disk"]["low"]:
        room = f"The blob or temporary folder has {status['disk']['free_bytes'] // MIB:,} MiB left, so imports wait."
        yield Concern("disk", "The disk is nearly full", room)
    if status["broker"] == "blocked":
        yield Concern(
            "broker", "The broker is blocked", "It takes no messages, as when it lacks disk or memory."
        )
    elif status["broker"] == "down":
        yield Concern(
            "broker", "The broker is down", "No service can use its queue. Readers are not affected."
        )
    for name, service in status["services"].items():
        if not (service["healthy"] or (service["pids"] and status["broker"] in ("blocked", "down"))):
            yield Concern("down", f"The {name} is down", "No replica is ready.", name, name)


def _of_import(
    kind: str, row: Row, subject: str, cause: str, identity: object, detail: str | None = None
) -> Concern:
    import_id = str(row["import_id"])
    return Concern(
        kind, subject, cause, str(identity), import_id, f"/imports/{import_id}", detail, row["started_at"]
    )


def of_failure(row: Row) -> Concern:
    code, message = row["error"]["code"], row["error"]["message"]
    cause = message if code in QUOTE_NO_FILE else f"{FAULTS_OF_FILES.get(code, 'It failed.')[:-1]} ({code})."
    return _of_import("failed", row, row["name"], cause, row["first_id"], f"{code}: {message}")


def of_data(status: Row) -> Iterator[Concern]:
    for row in status["held"]:
        doubts = " ".join(doubt["message"] for doubt in row["doubts"])
        yield _of_import("held", row, row["dataset"], doubts, row["import_id"])
    yield from map(of_failure, status["failed"])
    if (status["age_days"] or 0) > STALE_DAYS:
        cause = f"The newest survey week began on {status['newest_week']}, and ended {status['age_days']:,} days ago."
        yield Concern("stale", "The prices are old", cause, str(status["newest_week"]))
    for gap in status["missing_weeks"]:
        first, last = gap["first_week"], gap["last_week"]
        subject = "1 week is missing" if first == last else f"{gap['weeks']:,} weeks are missing"
        weeks = f"the week of {first}" if first == last else f"the weeks from {first} to {last}"
        yield Concern("missing", subject, f"No published file has {weeks}.", f"{first} {last}", str(first))


def is_in_a_dismissed_gap(concern: Concern, dismissed: Iterable[str]) -> bool:
    """A gap that has shrunk is no news."""
    if concern.kind != "missing":
        return False
    first, last = concern.identity.split()
    gaps = [key.split()[1:] for key in dismissed if re.fullmatch(r"missing \S+ \S+", key)]
    return any(since <= first and last <= until for since, until in gaps)


def of_address(row: Row) -> Concern:
    return Concern("untold", "Notifications do not arrive", row["error"], row["address"])


def of_source(row: Row) -> Concern:
    name = row["source"]
    return Concern("source", f"{name} could not be read", row["error"], f"{name} {row['last_read']}", name)


def of_pause(row: Row) -> Concern:
    cause = f"Its host asked for a pause until {row['until'].astimezone(UTC):%Y-%m-%d %H:%M} UTC."
    return Concern("paused", f"Downloads of {row['source']} wait", cause, row["source"])


def of_letter(row: Row) -> Concern:
    letter_id, service = str(row["letter_id"]), row["service"]
    if row["state"] == "dead":
        # A driver's message may quote the row that it refused. The name of its exception does not.
        name = re.match(r"(\w+):", row["last_error"])
        kind, cause = (
            "stuck",
            f"The {service} gave up on its message ({name[1] if name else 'it kept crashing'}).",
        )
    else:
        kind, cause = "behind", f"The {service} never took this change in, and its dead letter was discarded."
    detail = f"{cause} {row['last_error']}"
    subject = row["about"] or f"A message for the {service}"
    return Concern(
        kind, subject, cause, letter_id, letter_id, f"/dead-letters/{letter_id}", detail, row["started_at"]
    )
