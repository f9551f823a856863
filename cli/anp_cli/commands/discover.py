"""`anp discover`."""

from datetime import datetime
from typing import Annotated

import typer

from anp_cli.outcomes import follow
from anp_cli.output import JsonOption, print_json, printable, progress_bar
from anp_cli.session import blocking, database, stores
from anp_contracts.messages.base import Command
from anp_contracts.messages.intake import Discover
from anp_contracts.sources import CATALOGUE
from anp_runtime.database import Connection, Queries
from anp_runtime.operator import ask

sql = Queries(__file__, "discover.sql")

NoWaitOption = Annotated[bool, typer.Option("--no-wait", help="Return once the imports have begun.")]


async def request(db: Connection, command: Command, as_json: bool, no_wait: bool = False) -> int:
    """Send discovery a command, print what it took and how that ended, and return the exit code."""
    # A listing can take minutes with its retries, but only if someone is there to read it.
    patience = 1200 if await db.fetchval(sql.is_listening) else 15
    with progress_bar("Reading the sources", None):
        await ask(db, stores().broker_url, command, patience)
    checks = await db.fetch(sql.checks, command.message_id)
    for check in checks:
        earlier = len(check["import_ids"]) - check["taken"]
        text = f"{check['links']} found, {check['taken']} due" + (f", {earlier} under way" if earlier else "")
        typer.echo(f"{check['source']}: {printable(check['error']) or text}", err=as_json or not check["ok"])
        if as_json and no_wait:
            print_json(check)
        elif as_json and not check["ok"]:
            error = {"code": "discovery-failed", "message": check["error"]}
            print_json({"source": check["source"], "outcome": "failed", "error": error})
    import_ids = [import_id for check in checks for import_id in check["import_ids"]]
    code = await follow(db, import_ids, as_json) if import_ids and not no_wait else 0
    return code if all(check["ok"] for check in checks) else 1


@blocking
async def discover(
    since: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d", "%d/%m/%Y"],
            metavar="DATE",
            help="Also take what is missing from this day on.",
        ),
    ] = None,
    source: Annotated[
        list[str] | None, typer.Option(help=f"Read only this source. Repeatable: {', '.join(CATALOGUE)}.")
    ] = None,
    no_wait: NoWaitOption = False,
    as_json: JsonOption = False,
) -> None:
    """Read ANP's listings now, and wait for the outcomes.

    The work goes on if you stop waiting; the same command picks up its progress again.
    Exits 0 if all is published or unchanged, 3 if some is held, and 1 if anything failed.
    """
    if since and since.date() > datetime.now().astimezone().date():
        raise typer.BadParameter(f"{since.date()} lies in the future", param_hint="--since")
    names = tuple(name for text in source or () for name in text.lower().replace(",", " ").split())
    async with database() as db:
        command = Discover(since=since.date() if since else None, sources=names)
        raise typer.Exit(await request(db, command, as_json, no_wait))
