"""`anp status`."""

import typer

from anp_admin import OPERATOR_FILE, stack
from anp_cli.output import JsonOption, heading, print_fields, print_json, print_section, print_table
from anp_cli.session import blocking, database, home_folder, stores
from anp_contracts.errors import AnpError
from anp_contracts.vocabulary import SERVICES
from anp_readmodel.reports import Report
from anp_readmodel.status import overview
from anp_runtime.settings import Environment


class AddressSettings(Environment):
    reader_url: str | None = None
    api_url: str | None = None
    api_public_url: str | None = None


def _print(status: Report) -> None:
    services = [{"service": name, **facts} for name, facts in status["services"].items()]
    print_table(services, ("service", "healthy", "pids", "queue_depth", "dead_letters"))
    print()
    fields = ("database_url", "api_url", "public_url", "running", "locations")
    print_fields({name: status[name] or None for name in fields})
    heading("Data")
    print_table(
        status["freshness"],
        ("source", "datasets", "first_day", "last_day", "fetched_at"),
        "Nothing is published yet. Try `anp discover` or `anp import FILE`.",
    )
    held = [row | {"why": [doubt["code"] for doubt in row["doubts"]]} for row in status["held"]]
    failed = [row | {"error": row["error"]["code"]} for row in status["failed"]]
    needs: list[tuple[str, list[Report], tuple[str, ...]]] = [
        ("Held: `anp review list`", held, ("import_id", "dataset", "why")),
        ("Stuck on a dead letter: `anp dlq list`", status["stuck"], ("import_id", "name", "started_at")),
        ("Failed this week: `anp imports show ID`", failed, ("import_id", "name", "error")),
        (
            "Weeks that disagree with ANP's summary: `anp imports show ID`",
            status["summary_disagreements"],
            ("import_id", "week", "disagree", "rows"),
        ),
        (
            "Sources that could not be read: `anp discover`",
            [row for row in status["discoveries"] if not row["ok"]],
            ("source", "checked_at", "error"),
        ),
        (
            "Names that match no municipality: `anp municipalities alias`",
            status["unmatched_municipalities"],
            ("uf", "municipality", "rows"),
        ),
    ]
    for title, rows, columns in needs:
        print_section(title, rows, columns)


@blocking
async def status(as_json: JsonOption = False) -> None:
    """Show health, freshness and what needs a person. Exits 1 if the database does not answer."""
    stores()
    known = AddressSettings(_env_file=home_folder() / OPERATOR_FILE)
    addresses = {
        "database_url": known.reader_url,
        "api_url": known.api_url,
        "public_url": known.api_public_url,
    }
    local = stack.pids(home_folder())
    try:
        async with database() as db:
            found = await overview(db)
    except AnpError as error:
        if not as_json:
            raise
        services = {name: {"pids": local[name] if local else [], "healthy": False} for name in SERVICES}
        print_json({"services": services, **addresses, "error": str(error)})
        raise typer.Exit(1) from None
    # The supervisor knows at once that a process died. Its last heartbeat takes some seconds to go stale.
    for name, pids in (local or {}).items():
        service = found["services"][name]
        service |= {"pids": pids, "healthy": service["healthy"] and bool(set(pids) & set(service["pids"]))}
    if as_json:
        print_json(found | addresses)
    else:
        _print(found | addresses)
