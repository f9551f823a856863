"""A revision beside the one that it replaces, in short, for `anp imports show` and the console."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from anp_contracts.messages.rows import Table
from anp_contracts.sources import KINDS
from anp_readmodel.reais import in_reais
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "comparisons.sql")

LARGEST_COMPARISON = 30_000
"""Prices in a file, which a week stays under. Comparing a semester takes seconds, and is left to the CLI."""
FIRST_OF_EACH = 10


async def predecessor(db: Connection, revision_id: UUID, returning: bool = False) -> UUID | None:
    """The revision to compare with. `returning` is for superseded bytes that were handed over again."""
    found: UUID | None = await db.fetchval(sql.predecessor, revision_id, returning)
    return found


async def stored_pair(db: Connection, against: UUID | None, revision_id: UUID) -> Any:
    """None unless both are revisions of one dataset, and the clean-up has dropped the rows of neither."""
    return await db.fetchrow(sql.pair, against, revision_id)


def differing_values(change: Mapping[str, Any], sign: str = "R$ ") -> list[tuple[str, Any, Any]]:
    """Each field in which a row of a diff differs, with its values before and after. Prices are in reais."""
    before, after = (in_reais(change[side] or {}, sign) for side in ("before", "after"))
    values = ((name, before.get(name), after.get(name)) for name in before | after)
    return [(name, old, new) for name, old, new in values if old != new]


async def comparison(db: Connection, against: UUID | None, revision_id: UUID) -> dict[str, Any] | None:
    """None if they are no `stored_pair`. `counts` is None if the files are too large."""
    if not (pair := await stored_pair(db, against, revision_id)):
        return None
    compared = {"against": against, "against_current": pair["against_current"]}
    if Table.PRICES in KINDS[pair["kind"]].tables and pair["largest"] > LARGEST_COMPARISON:
        return compared | {"total": None, "counts": None, "first": []}
    first = [dict(row) for row in await db.fetch(sql.first_differences, against, revision_id, FIRST_OF_EACH)]
    counts: dict[str, dict[str, int]] = {}
    for row in first:
        counts.setdefault(row["about"], {})[row["change"]] = row.pop("total")
    total = sum(sum(changes.values()) for changes in counts.values())
    return compared | {"total": total, "counts": counts, "first": first}
