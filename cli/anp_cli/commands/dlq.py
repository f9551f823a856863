"""`anp dlq`."""

import json
import sys
from contextlib import suppress
from typing import Annotated, Any
from uuid import UUID

import typer

from anp_cli.decisions import ByOption, ReasonOption, deciding
from anp_cli.lookup import find_letter
from anp_cli.output import JsonOption, heading, print_fields, print_json, printable, report
from anp_cli.session import blocking, database, stores
from anp_contracts.cpf import mask_cpf
from anp_contracts.errors import AnpError
from anp_contracts.messages.dead_letters import DeadLetterDecision, DiscardDeadLetters, ReplayDeadLetters
from anp_contracts.vocabulary import WORKERS
from anp_runtime.database import Connection, Queries
from anp_runtime.operator import ask

app = typer.Typer()
sql = Queries(__file__, "dlq.sql")

COLUMNS = ("letter_id", "service", "event", "dataset", "attempts", "died_at", "last_error")

IdsArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="From `anp dlq list`, or their starts.")
]
ServiceOption = Annotated[str | None, typer.Option(help="Only those of this service.")]
EventOption = Annotated[str | None, typer.Option(help="Only those with this topic, such as rows.parsed.")]
DatasetOption = Annotated[str | None, typer.Option(help="Only those of this dataset.")]
ImportOption = Annotated[UUID | None, typer.Option("--import", help="Only those of this import.")]
AllOption = Annotated[bool, typer.Option("--all", help="Every waiting dead letter.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Only list what would be chosen.")]


async def _letters(
    db: Connection,
    ids: list[UUID] | None = None,
    service: str | None = None,
    event: str | None = None,
    dataset: str | None = None,
    import_id: UUID | None = None,
    settled: bool = False,
) -> list[Any]:
    if service is not None and service not in WORKERS:
        raise typer.BadParameter(f"--service is one of {', '.join(WORKERS)}.")
    letters = await db.fetch(sql.letters, ids or None, service, event, dataset, import_id, settled)
    if missing := set(ids or ()) - {letter["letter_id"] for letter in letters}:
        state = "" if settled else " waiting"
        raise AnpError(f"There is no{state} dead letter {min(missing)}. See `anp dlq list`.")
    return letters


@app.command("list")
@blocking
async def list_letters(
    service: ServiceOption = None,
    event: EventOption = None,
    dataset: DatasetOption = None,
    import_id: ImportOption = None,
    settled: Annotated[
        bool, typer.Option("--all", help="Also those that were replayed or discarded.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """List the messages that services gave up on. Looking consumes nothing."""
    async with database() as db:
        letters = await _letters(db, None, service, event, dataset, import_id, settled)
    columns = (*COLUMNS[:-1], "state", "decided_by", "reason") if settled else COLUMNS
    report(letters, columns, as_json, "No dead letters.")


@app.command()
@blocking
async def show(text: Annotated[str, typer.Argument(metavar="ID")], as_json: JsonOption = False) -> None:
    """Show a dead letter's errors, trace and message, and any decision on it."""
    async with database() as db:
        [letter] = await _letters(db, [letter_id := await find_letter(db, text)], settled=True)
        body: bytes = await db.fetchval(sql.body, letter_id)
    text = body.decode(errors="backslashreplace")
    message: object = text
    with suppress(ValueError, RecursionError):
        message = json.loads(text)
        text = json.dumps(message, indent=2, ensure_ascii=False)
    if as_json:
        print_json({**letter, "message": message})
        return
    print_fields(letter)
    heading("Message")
    print("\n".join(printable(mask_cpf(line)) for line in text.splitlines()))


def _decision(kind: type[DeadLetterDecision], summary: str, default_reason: str) -> None:
    verb = kind.topic.rpartition(".")[2]

    @app.command(verb, help=f"{summary} Choose them by ID, by filter, or with --all.")
    @blocking
    async def decide(
        ids: IdsArgument = None,
        service: ServiceOption = None,
        event: EventOption = None,
        dataset: DatasetOption = None,
        import_id: ImportOption = None,
        everything: AllOption = False,
        dry_run: DryRunOption = False,
        by: ByOption = "",
        reason: ReasonOption = default_reason,
        as_json: JsonOption = False,
    ) -> None:
        if not (ids or service or event or dataset or import_id or everything):
            raise typer.BadParameter("Give dead letters' IDs, a filter such as --service, or --all.")
        if not dry_run and not (by.strip() and reason.strip()):
            raise typer.BadParameter(f"Give {'--reason' if by.strip() else '--by NAME'}, for the record.")
        async with deciding(by, reason) as (db, signed):
            # The service says who settled a letter that is named, or answers a repeat as it did before.
            named = [await find_letter(db, each) for each in ids or ()]
            letters = await _letters(db, named, service, event, dataset, import_id, settled=bool(ids))
            faults = []
            for name in sorted({letter["service"] for letter in letters if not dry_run}):
                own = tuple(letter["letter_id"] for letter in letters if letter["service"] == name)
                try:
                    answer = await ask(db, stores().broker_url, kind(service=name, letter_ids=own, **signed))
                    print(printable(answer), file=sys.stderr)
                except AnpError as error:  # One service that is down must not hold up the others' letters.
                    faults.append(str(error))
            if letters:
                now = await db.fetchval(sql.with_replays, [letter["letter_id"] for letter in letters])
                letters = await _letters(db, now, settled=True)
        report(letters, (*COLUMNS[:4], "state"), as_json, "No waiting dead letter matches.")
        if dry_run and not as_json:
            print("This was a dry run. Nothing changed.")
        if faults:
            raise AnpError("\n".join(faults))


_decision(ReplayDeadLetters, "Send dead letters back to the service that failed them.", "No reason given.")
_decision(DiscardDeadLetters, "Give up on dead letters, and keep a copy. An import that needs one fails.", "")
