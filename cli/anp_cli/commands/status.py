"""`anp status`."""

from collections.abc import Sequence
from dataclasses import asdict
from textwrap import shorten
from typing import Annotated

import typer

from anp_admin import OPERATOR_FILE, stack
from anp_admin.stack.home import Home
from anp_cli.output import JsonOption, heading, print_fields, print_json, print_section, print_table
from anp_cli.session import blocking, database, home_folder, stores
from anp_contracts.errors import AnpError
from anp_contracts.sizes import MIB
from anp_contracts.vocabulary import SERVICES
from anp_readmodel import concerns
from anp_readmodel.concerns import KINDS, Concern
from anp_readmodel.reports import Report
from anp_readmodel.status import overview
from anp_runtime import disk
from anp_runtime.settings import Environment


class AddressSettings(Environment):
    reader_url: str | None = None
    api_url: str | None = None
    api_public_url: str | None = None


def _print(status: Report) -> None:
    services = [{"service": name, **facts} for name, facts in status["services"].items()]
    print_table(services, ("service", "healthy", "pids", "queue_depth", "dead_letters"))
    print()
    free = status["disk"]["free_bytes"]
    fields = ("broker", "database_url", "api_url", "public_url", "running", "locations")
    print_fields(
        {"disk": None if free is None else f"{free // MIB:,} MiB free"}
        | {name: status[name] or None for name in fields}
    )
    heading("Data")
    print_table(
        status["freshness"],
        ("source", "datasets", "first_day", "last_day", "fetched_at"),
        "Nothing is published yet. Try `anp discover` or `anp import FILE`.",
    )
    for name, kind in KINDS.items():
        rows = [
            {
                "id": each.id,
                "what": each.subject,
                "why": shorten(each.detail or each.cause, 160, placeholder=" …"),
            }
            for each in status["concerns"]
            if each.kind == name
        ]
        columns = ("id", "what", "why") if any(row["id"] for row in rows) else ("what", "why")
        print_section(f"{name.capitalize()}. {kind.advice}", rows, columns)
    print_section(
        "Weeks that disagree with ANP's summary: `anp imports show ID`",
        status["summary_disagreements"],
        ("import_id", "week", "disagree", "rows"),
    )
    print_section(
        "Names that match no municipality: `anp municipalities alias`",
        status["unmatched_municipalities"],
        ("uf", "municipality", "rows"),
    )
    if aside := status["damaged_broker_data"]:
        print(
            f"\nThe broker's data was damaged, and was replaced. The services' messages were sent again, but queues "
            f"of your own are gone. Remove {aside} once you have seen this."
        )


def _as_json(listed: Sequence[Concern]) -> list[Report]:
    return [{"key": each.key, "level": each.level, **asdict(each)} for each in listed]


def _with_local_processes(found: Report, local: dict[str, list[int]]) -> Report:
    """The supervisor knows at once that a process died. Its last heartbeat takes some seconds to go stale."""
    for name, pids in local.items():
        service = found["services"][name]
        service |= {"pids": pids, "healthy": service["healthy"] and bool(set(pids) & set(service["pids"]))}
    others = [each for each in found["concerns"] if each.level != "unhealthy"]
    return found | {"concerns": [*concerns.of_health(found), *others]}


@blocking
async def status(
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 if anything is unhealthy, else 3 if a person is needed.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show health, freshness and what needs a person. Exits 1 if the database does not answer."""
    where, folder = stores(), home_folder()
    known, aside = AddressSettings(_env_file=folder / OPERATOR_FILE), Home(folder).damaged_broker_data
    extras = {
        "database_url": known.reader_url,
        "api_url": known.api_url,
        "public_url": known.api_public_url,
        "damaged_broker_data": aside if aside.exists() else None,
    }
    local = stack.pids(folder)
    try:
        async with database() as db:
            found = _with_local_processes(await overview(db), local or {})
    except AnpError as error:
        text, room = str(error), disk.measure(where.blob_url, where.min_free_bytes)
        if room.is_low:
            text += f" The disk has only {room.free_bytes // MIB:,} MiB free: free some room first."
        if not as_json:
            raise AnpError(text) from None
        services = {name: {"pids": local[name] if local else [], "healthy": False} for name in SERVICES}
        print_json({"services": services, **extras, "error": text})
        raise typer.Exit(1) from None
    if as_json:
        print_json(found | extras | {name: _as_json(found[name]) for name in ("concerns", "dismissed")})
    else:
        _print(found | extras)
    levels = {each.level for each in found["concerns"] if check}
    raise typer.Exit(1 if "unhealthy" in levels else 3 if "person" in levels else 0)
