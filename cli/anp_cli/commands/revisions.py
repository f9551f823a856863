"""`anp revisions`."""

import sys
from collections import Counter, defaultdict
from typing import Annotated
from uuid import UUID

import typer

from anp_cli.commands.imports import DATASETS
from anp_cli.decisions import ByOption, ReasonOption, Signature, YesOption, confirm, decide, deciding
from anp_cli.differences import print_differences
from anp_cli.lookup import find_revision
from anp_cli.output import JsonOption, print_json, report
from anp_cli.session import blocking, database
from anp_contracts.errors import AnpError, Refused
from anp_contracts.messages.revisions import RollBack, Withdraw
from anp_readmodel.comparisons import predecessor
from anp_readmodel.reports import effects_of_taking_back
from anp_runtime.database import Connection, Queries
from anp_runtime.decisions import told

sql = Queries(__file__, "revisions.sql")
app = typer.Typer()

NAMING = "A revision ID, its first characters, or a dataset (by any of its days) for its current revision."


async def _spelled_out(db: Connection, text: str) -> str:
    """A day, as in `weekly-stations/2024-06-05`, stands for the one dataset that covers it."""
    datasets: list[str] = [row["dataset"] for row in await db.fetch(sql.datasets_on_day, text.strip())]
    if datasets[1:]:
        raise AnpError(f"More than one dataset covers {text}. Name one of them: {', '.join(datasets)}.")
    return datasets[0] if datasets else text


@app.command("list")
@blocking
async def list_revisions(
    dataset: Annotated[str, typer.Argument(help=DATASETS)] = "",
    as_json: JsonOption = False,
) -> None:
    """Each dataset's revisions, newest first."""
    async with database() as db:
        rows = await db.fetch(sql.history, dataset)
    report(rows, ("dataset", "revision_id", "state", "as_of", "accepted"), as_json, "No revisions.")


@app.command()
@blocking
async def diff(
    first: Annotated[str, typer.Argument(metavar="REVISION", help=NAMING)],
    second: Annotated[str | None, typer.Argument(metavar="NEWER")] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many changes to print. JSON has all.")] = 50,
    as_json: JsonOption = False,
) -> None:
    """What was added, changed and removed between two revisions, or by one of them."""
    async with database() as db:
        newer = await find_revision(db, await _spelled_out(db, second or first))
        older = await (find_revision(db, await _spelled_out(db, first)) if second else predecessor(db, newer))
        changes = await db.fetch(sql.diff, older, newer)
    totals = dict.fromkeys(("added", "changed", "removed"), 0) | Counter(row["change"] for row in changes)
    counts = defaultdict[str, Counter[str]](Counter)
    for row in changes:
        counts[row["about"]][row["change"]] += 1
    if as_json:
        print_json({"from": older, "to": newer, **totals, "counts": counts, "changes": changes})
        return
    print(
        f"From {older or 'nothing'} to {newer}: " + ", ".join(f"{n:,} {what}" for what, n in totals.items())
    )
    print_differences(counts, changes[:limit])
    if changes[limit:]:
        print(f"These are the first {limit:,} of {len(changes):,} changes. Use --limit or --json for more.")


async def _meant(db: Connection, text: str, signed: Signature, action: str) -> UUID:
    """Just after a revision was taken back, its dataset's name stands for the good one that is current again.

    So the same command again means the same revision, and another person's is refused.
    """
    last = await db.fetchrow(sql.last_decision, text.strip())
    if last and last["action"] in ("rolled-back", "withdrawn"):
        advice = "To go further back, name the revision by its ID."
        if last["decided_by"] != signed["by"].strip():
            raise Refused(f"Nothing was done: {told(last)} {advice}")
        if (last["action"], last["reason"]) == (action, signed["reason"].strip()):
            print(f"This repeats the last decision. {advice}", file=sys.stderr)
            return UUID(str(last["revision_id"]))
    return await find_revision(db, text)


def _taking_back(kind: type[RollBack | Withdraw], name: str, verb: str, summary: str) -> None:
    action = "withdrawn" if kind is Withdraw else "rolled-back"

    @app.command(name, help=summary)
    @blocking
    async def take_back(
        revision: Annotated[str, typer.Argument(help=NAMING)],
        by: ByOption,
        reason: ReasonOption,
        yes: YesOption = False,
        as_json: JsonOption = False,
    ) -> None:
        async with deciding(by, reason) as (db, signed):
            revision_id = await _meant(db, await _spelled_out(db, revision), signed, action)
            [it] = await db.fetch(sql.named, revision_id)
            # Otherwise the publisher refuses, or repeats its answer.
            if it["state"] == "current" or (kind is Withdraw and it["state"] != "withdrawn"):
                target = f"About to {verb} revision {revision_id} of {it['dataset']}, from {it['name']}."
                confirm([target, *await effects_of_taking_back(db, revision_id, kind is Withdraw)], yes)
            await decide(db, kind(revision_id=revision_id, **signed), as_json)


_taking_back(
    RollBack, "rollback", "roll back", "Undo a current revision: readers get what they had before it."
)
_taking_back(Withdraw, "withdraw", "withdraw", "Take a revision, current or not, out of all public reach.")
