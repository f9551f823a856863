"""`anp imports`."""

import sys
from typing import Annotated

import typer

from anp_cli.differences import print_differences
from anp_cli.lookup import find_import
from anp_cli.outcomes import row_counts
from anp_cli.output import (
    JsonOption,
    heading,
    print_fields,
    print_json,
    print_section,
    printable,
    report,
)
from anp_cli.session import blocking, database
from anp_readmodel.reais import in_reais
from anp_readmodel.reports import IMPORT_AGAIN, ImportStatus, Outcome, Report, import_report, rejected_rows
from anp_runtime.database import Queries

sql = Queries(__file__, "imports.sql")
app = typer.Typer()

DATASETS = "A dataset, how its name begins, or a day that it covers."
ImportArgument = Annotated[str, typer.Argument(metavar="ID", help="An import ID, or its first characters.")]


@app.command("list")
@blocking
async def list_imports(
    outcome: Annotated[Outcome | None, typer.Option(help="How it ended, whatever happened later.")] = None,
    status: Annotated[ImportStatus | None, typer.Option(help="What has become of it.")] = None,
    dataset: Annotated[str | None, typer.Option(help=DATASETS)] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
    as_json: JsonOption = False,
) -> None:
    """The newest imports."""
    async with database() as db:
        rows = await db.fetch(sql.recent, outcome, status, dataset, limit + 1)
    columns = ("import_id", "started_at", "status", "dataset", "name")
    report(rows[:limit], columns, as_json, "No imports. Try `anp import FILE` or `anp discover`.")
    if rows[limit:]:
        print(f"These are the newest {limit:,}. Use --limit for more.", file=sys.stderr)


def _print_turned_down(record: Report) -> None:
    print_section("Turned down", record["decisions"], ("decided_at", "action", "decided_by", "reason"))
    print(record["obstacle"] or f"To restore it: `anp review approve {record['restore_by']} --overrule`.")
    print_section("Why it was first held", record["first_doubts"], ("code", "message"))


@app.command()
@blocking
async def show(import_id: ImportArgument, as_json: JsonOption = False) -> None:
    """One import: its source, counts, timeline, checks and decisions."""
    async with database() as db:
        found = await import_report(db, await find_import(db, import_id))
    assert found
    if as_json:
        print_json(found)
        return
    fields = (
        "import_id name status note error dataset revision_id supersedes url sha256 size started_at seconds "
        "trace_id rows reasons nulled restored unknown_municipality changes"
    )
    shown = {name: found[name] for name in fields.split()} | {"rows": row_counts(found["rows"])}
    print_fields(shown)
    first_doubts = []
    if found["turned_down"]:
        _print_turned_down(found["turned_down"])
        first_doubts = found["turned_down"]["first_doubts"]
    elif found["outdated"]:
        print(f"\nA later file of this dataset has taken its place. {IMPORT_AGAIN}")
    doubts = [doubt for doubt in found["doubts"] if doubt not in first_doubts]
    print_section("Why it was held", doubts, ("code", "message"))
    print_section("Timeline", found["timeline"], ("started_at", "service", "topic", "seconds"))
    print_section("Decisions", found["decisions"], ("decided_at", "action", "decided_by", "reason", "gates"))
    print_section("Dead letters", found["dead_letters"], ("letter_id", "service", "last_error"))
    print_section("Municipalities that vanished", found["vanished"], ("uf", "municipality", "rows"))
    if compared := found["comparison"]:
        heading(f"Changes from {'the current ' * compared['against_current']}revision {compared['against']}")
        if compared["counts"] is None:
            print("These files are too large to compare here.")
        else:
            print_differences(compared["counts"], compared["first"])
        whole = f"`anp revisions diff {compared['against']} {found['revision_id']}` lists the changes."
        print("No accepted row differs." if compared["total"] == 0 else whole)
    if check := found["summary_check"]:
        print(f"\nANP's station file and its summary agree in {check['agree']:,} of {check['rows']:,} rows.")
        sides = ("from_stations", "in_summary")
        rows = [row | {side: in_reais(row[side] or {}) for side in sides} for row in check["disagreements"]]
        print_section("Where they differ", rows, ("uf", "municipality", "fuel", *sides))


def _print_rejected(row: Report) -> None:
    """The cell at fault has a line of its own, and stands between arrows among the others."""
    cells, column = row["cells"], row["column"]
    sheet = f" of {row['sheet']}" if row["sheet"] else ""
    typer.secho(printable(f"Row {row['row']}{sheet}: {row['explanation']} ({row['reason']})"), bold=True)
    if column:
        print(printable(f"  {column}: {cells[column] or '(empty)'}"))
    marked = (f">>{text or ''}<<" if header == column else text or "" for header, text in cells.items())
    print(printable(f"  {' | '.join(marked)}"))


@app.command()
@blocking
async def quarantine(
    import_id: ImportArgument,
    reason: Annotated[str | None, typer.Option(help="Only rows with this reason.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, help="Default: 100, or all with --json.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """The rows that were not accepted, each with its reason, its cell at fault and its raw cells."""
    limit = limit or (None if as_json else 100)
    async with database() as db:
        rows = await rejected_rows(db, await find_import(db, import_id), reason, limit and limit + 1)
    if as_json:
        print_json(rows[:limit])
        return
    for row in rows[:limit]:
        _print_rejected(row)
    if not rows:
        print("No rejected row is stored for this import.")
    elif rows[limit:]:
        print(f"These are the first {limit:,}. Use --limit or --json for more.")
