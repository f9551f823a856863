"""`anp dismiss`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from anp_cli.decisions import ByOption, ReasonOption, decide, deciding
from anp_cli.output import JsonOption
from anp_cli.session import blocking
from anp_contracts.errors import AnpError
from anp_contracts.messages.concerns import Dismiss
from anp_readmodel.concerns import KINDS, Concern
from anp_readmodel.status import troubles


def _meant(text: str, listed: Sequence[Concern]) -> list[Concern]:
    text, allowed = text.strip().lower(), [each for each in listed if KINDS[each.kind].dismissible]
    if whole_kind := [each for each in allowed if each.kind == text]:
        return whole_kind
    found = [each for each in allowed if text and each.id.startswith(text)]
    if len(found) != 1:
        problem = "More than one trouble" if found else "Nothing that can be dismissed"
        raise AnpError(f"{problem} matches {text!r}. See `anp status`.")
    return found


@blocking
async def dismiss(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="ID...", help="From `anp status`, or a whole kind: failed, stale, missing, source."
        ),
    ],
    by: ByOption,
    reason: ReasonOption,
    as_json: JsonOption = False,
) -> None:
    """Stop listing failed imports, old or missing prices, or a source that cannot be read."""
    async with deciding(by, reason) as (db, signed):
        found = await troubles(db)
        keys = {each.key for name in names for each in _meant(name, found["concerns"] + found["dismissed"])}
        await decide(db, Dismiss(keys=tuple(sorted(keys)), **signed), as_json)
