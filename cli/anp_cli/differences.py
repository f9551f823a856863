"""The rows of a diff, for people."""

from collections.abc import Mapping, Sequence
from typing import Any

from anp_cli.output import print_table
from anp_readmodel.comparisons import differing_values


def _briefly(row: Any) -> dict[str, Any]:
    """Only the values that differ."""
    values = differing_values(row)
    return {
        "about": row["about"],
        "change": row["change"],
        "subject": [
            value for name, value in row["subject"].items() if value and name not in ("station_id", "point")
        ],
        "before": {name: before for name, before, _ in values if row["before"]},
        "after": {name: after for name, _, after in values if row["after"]},
    }


def print_differences(counts: Mapping[str, Mapping[str, int]], rows: Sequence[Any]) -> None:
    for about, changes in counts.items():
        print(f"{about}: " + ", ".join(f"{total:,} {change}" for change, total in changes.items()))
    if rows:
        print_table(map(_briefly, rows), ("about", "change", "subject", "before", "after"))
