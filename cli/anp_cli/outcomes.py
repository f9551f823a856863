"""Waits for imports, and prints what became of each."""

import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from anp_cli.output import print_json, printable, progress_bar
from anp_cli.session import stores
from anp_contracts.errors import AnpError
from anp_contracts.messages.base import Command
from anp_contracts.messages.revisions import AGAINST_EARLIER_WEEK
from anp_readmodel.status import troubles
from anp_runtime.database import Connection, Queries
from anp_runtime.operator import commands, progress

sql = Queries(__file__)

FIELDS = (
    "import_id",
    "dataset",
    "outcome",
    "revision_id",
    "supersedes",
    "seconds",
    "rows",
    "reasons",
    "error",
)
EXTRAS = ("doubts", "note", "nulled", "restored", "unknown_municipality", "summary_check", "behind", "status")
PATIENCE_SECONDS = 5
PIPELINE = ("fetcher", "parser", "resolver", "publisher")


def row_counts(rows: Mapping[str, int] | None) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in (rows or {}).items() if count and what != "read")


def _lines(result: Mapping[str, Any]) -> list[str]:
    outcome, import_id = result["outcome"], result["import_id"]
    facts = [result["dataset"], row_counts(result["rows"]) if outcome != "unchanged" else None]
    lines = ["; ".join(filter(None, facts)), result["note"]]
    if result["error"]:
        lines.append("{code}: {message}".format(**result["error"]))
    if result["status"] == "held":
        lines += [doubt["message"] for doubt in result["doubts"]]
        lines.append(f"Look with `anp imports show {import_id}`, then `anp review approve` or `reject`.")
    if (check := result["summary_check"]) and (differ := check["rows"] - check["agree"]):
        lines.append(
            f"ANP's station file and its summary disagree in {differ:,} of {check['rows']:,} groups of municipality "
            f"and fuel. See `anp imports show {import_id}`."
        )
    for each in result["behind"]:
        lines.append(
            "The {service} never took it in. Mend the cause, then `anp dlq replay {letter_id}`.".format(
                **each
            )
        )
    if outcome != "unchanged" and result["rows"] and result["rows"]["quarantined"]:
        lines.append(f"See the rejected rows with `anp imports quarantine {import_id}`.")
    return [line for line in lines if line]


def _print(result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    print(f"{result['outcome']:10} {printable(result['file'])}")
    for line in _lines(result):
        print(f"{'':10} {printable(line)}", flush=True)


async def _print_totals(db: Connection, results: Sequence[Mapping[str, Any]], as_json: bool) -> None:
    """With --json, standard output keeps to a line for each file."""
    counts = Counter(result["outcome"] for result in results)
    rows = sum(result["rows"]["accepted"] for result in results if result["outcome"] == "published")
    told = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.most_common())
    lines = [f"\n{len(results):,} files: {told}. {rows:,} rows were published."]
    held = [result["import_id"] for result in results if result["outcome"] == "held"]
    for row in await db.fetch(sql.first_of_the_held, held, list(AGAINST_EARLIER_WEEK)) if held else ():
        lines.append(
            f"If {row['dataset']} is right, approve it. That can also let in the {row['later']:,} held after it:\n"
            f"  anp review approve {row['dataset']} --by NAME --reason WHY"
        )
    print("\n".join(lines), file=sys.stderr if as_json else sys.stdout)


@dataclass
class _Wait:
    """Says why nothing moves, and gives a command again that a healthy fetcher should have had by now."""

    db: Connection
    command: Command | None
    look_at: float = field(default_factory=lambda: time.monotonic() + PATIENCE_SECONDS)
    told: set[str] = field(default_factory=set)

    async def look(self) -> None:
        if time.monotonic() < self.look_at:
            return
        self.look_at = time.monotonic() + PATIENCE_SECONDS
        for each in (await troubles(self.db))["concerns"]:
            hinders = each.kind in ("disk", "broker", "paused") or (
                each.kind == "down" and each.id in PIPELINE
            )
            if hinders and each.key not in self.told:
                self.told.add(each.key)
                print(
                    f"Waiting. {each.subject}. {each.cause} Ctrl-C leaves the work queued.", file=sys.stderr
                )
        if self.command and await self.db.fetchval(sql.is_lost, self.command.message_id):
            with suppress(AnpError):
                async with commands(stores().broker_url) as send:
                    await send(self.command)


async def follow(
    db: Connection,
    import_ids: Sequence[UUID],
    as_json: bool,
    files: Sequence[str] | None = None,
    command: Command | None = None,
) -> int:
    """Print each outcome, in the order given, and return the exit code: 1 for any failure, else 3 for any hold."""
    results: list[dict[str, Any]] = []
    wait = _Wait(db, command)
    async with progress(db) as stirred:
        with progress_bar("Importing", len(import_ids)) as advance:
            while True:
                states = {
                    row["import_id"]: row for row in await db.fetch(sql.outcomes, import_ids[len(results) :])
                }
                advance(len(results) + sum(row["arrived"] for row in states.values()))
                for import_id in import_ids[len(results) :]:
                    row = states.get(import_id)
                    if row is None or row["outcome"] == "running":
                        break
                    name = files[len(results)] if files else row["name"]
                    result = {"file": name} | {key: row[key] for key in FIELDS + EXTRAS}
                    _print(result | {"error": row["error"] or row["stuck_on"]}, as_json)
                    results.append(result)
                if len(results) == len(import_ids):
                    break
                await wait.look()
                await stirred()
    if len(results) > 1:
        await _print_totals(db, results, as_json)
    outcomes = {result["outcome"] for result in results}
    return 1 if {"failed", "stuck"} & outcomes else 3 if "held" in outcomes else 0
