"""Dead letters: their cause, replay and discard."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from anp_api.console.confirming import CarefulPage, Question
from anp_api.console.page import Action, Facts, Paging, Visit, found
from anp_api.console.templating import count
from anp_contracts.errors import Refused
from anp_contracts.messages.base import Command
from anp_contracts.messages.dead_letters import DeadLetterDecision, DiscardDeadLetters, ReplayDeadLetters
from anp_contracts.vocabulary import WORKERS
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "dead_letters.sql")

SHOWN_BYTES = 50_000
BEHIND = (
    "A service that misses a publication or an edit stays behind, until that letter is replayed after all."
)


async def letters(db: Connection, visit: Visit) -> Facts:
    paging = Paging.model_validate(visit.query)
    settled = "settled" in visit.query
    rows = await db.fetch(sql.letters, settled, visit.query.get("service"), *paging.window)
    return paging.of(rows) | {"settled": settled, "services": WORKERS}


async def one(db: Connection, visit: Visit) -> Facts:
    it = found(await db.fetchrow(sql.letter, visit.path["letter_id"], SHOWN_BYTES), "dead letter")
    message = it["body"].decode(errors="backslashreplace")
    with suppress(ValueError, RecursionError):
        # JSON can spell half of a surrogate pair, which no page can hold.
        indented = json.dumps(json.loads(message), indent=2, ensure_ascii=False)
        message = indented.encode(errors="backslashreplace").decode()
    return {"it": it, "message": message, "imports": await db.fetch(sql.imports_of, it["import_ids"])}


def _decide(kind: type[DeadLetterDecision], visit: Visit) -> list[DeadLetterDecision]:
    """One command for each service, since each keeps its own letters."""
    chosen = defaultdict(list)
    for value in visit.form.getlist("letter"):
        service, _, letter_id = value.partition("/")
        chosen[service].append(letter_id)
    if not chosen or not set(chosen) <= set(WORKERS):
        raise Refused("Tick at least one dead letter.")
    return [
        kind.model_validate({"service": service, "letter_ids": ids, **visit.fields()})
        for service, ids in chosen.items()
    ]


async def _question(db: Connection, commands: Sequence[Command]) -> Question | None:
    ids = [
        each for command in commands if isinstance(command, DiscardDeadLetters) for each in command.letter_ids
    ]
    if not (rows := await db.fetch(sql.imports_at_stake, ids)):
        return None
    files = {
        ended: ", ".join(dict.fromkeys(row["file"] for row in rows if row["ended"] is ended))
        for ended in (False, True)
    }
    consequences = [
        files[False]
        and f"An unfinished import fails if it needs a discarded message. Unfinished: {files[False]}.",
        files[True] and f"An import that has ended stays as it is. Ended: {files[True]}.",
        BEHIND if any(row["follows_up"] for row in rows) else "",
        "A copy of each message is kept.",
    ]
    what = count(len({row["letter_id"] for row in rows}), "dead letter")
    return Question(f"Discard {what}?", list(filter(None, consequences)), f"Discard {what}")


DECISIONS: dict[str, Action] = {
    "replay": partial(_decide, ReplayDeadLetters),
    "discard": partial(_decide, DiscardDeadLetters),
}

PAGES = (
    CarefulPage("/dead-letters", "dead_letters.html", letters, DECISIONS, question=_question),
    CarefulPage("/dead-letters/{letter_id:uuid}", "dead_letter.html", one, DECISIONS, question=_question),
)
