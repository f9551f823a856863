"""`anp review`."""

from typing import Annotated

import typer

from anp_cli.commands.imports import sql
from anp_cli.decisions import ByOption, OverruleOption, ReasonOption, decide, deciding
from anp_cli.lookup import find_reviewed
from anp_cli.output import JsonOption, report
from anp_cli.session import blocking, database
from anp_contracts.messages.revisions import ApproveImport, RejectImport

app = typer.Typer()

ImportArgument = Annotated[
    str,
    typer.Argument(
        metavar="ID", help="An import ID, its first characters, or a dataset from `anp review list`."
    ),
]


@app.command("list")
@blocking
async def list_held(as_json: JsonOption = False) -> None:
    """The imports that wait for a person, in period order."""
    async with database() as db:
        held = await db.fetch(sql.held)
    rows = [dict(row) | {"why": " ".join(doubt["message"] for doubt in row["doubts"])} for row in held]
    report(rows, ("import_id", "dataset", "why"), as_json, "Nothing is held.")


@app.command()
@blocking
async def approve(
    import_id: ImportArgument,
    by: ByOption,
    reason: ReasonOption,
    overrule: OverruleOption = False,
    as_json: JsonOption = False,
) -> None:
    """Publish a held import, and those held only because of it. Also goes back to a file that is out or superseded."""
    async with deciding(by, reason) as (db, signed):
        command = ApproveImport(import_id=await find_reviewed(db, import_id), overrule=overrule, **signed)
        await decide(db, command, as_json)


@app.command()
@blocking
async def reject(
    import_id: ImportArgument, by: ByOption, reason: ReasonOption, as_json: JsonOption = False
) -> None:
    """Keep a held import out."""
    async with deciding(by, reason) as (db, signed):
        await decide(db, RejectImport(import_id=await find_reviewed(db, import_id), **signed), as_json)
