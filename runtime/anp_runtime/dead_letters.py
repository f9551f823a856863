"""A service's dead letters.

They move from its dead-letter queue into a table. There an operator can look without consuming anything,
and a replay or a discard is one transaction with its audit record.
"""

import asyncio
from contextlib import suppress
from hashlib import sha256
from uuid import UUID

from pydantic import ValidationError

from anp_contracts.errors import Refused
from anp_contracts.messages.base import Import, ImportEvent, Message
from anp_contracts.messages.catalogue import MESSAGES
from anp_contracts.messages.dead_letters import DeadLetterDecision, ImportStuck, ReplayDeadLetters
from anp_contracts.messages.intake import SubmitFiles
from anp_contracts.messages.rows import ImportFailed
from anp_contracts.vocabulary import ErrorCode
from anp_runtime.broker import Envelope
from anp_runtime.database import Queries, lock
from anp_runtime.decisions import deciding, told
from anp_runtime.delivery import ATTEMPT_HEADERS, Undecodable, database_is_down, decode
from anp_runtime.outbox import Transaction
from anp_runtime.telemetry import dataset_of
from anp_runtime.topology import CRASH_LIMIT, PROBE
from anp_runtime.work import Context, Work

sql = Queries(__file__)

CRASHED = "the service died or lost the broker every time that it took this message"


def _decoded(envelope: Envelope) -> Message | None:
    with suppress(Undecodable):
        return decode(envelope)
    # A newer release's event still says which import it belongs to.
    with suppress(ValidationError):
        event = ImportEvent.model_validate_json(envelope.body)
        return event if "message_id" in event.model_fields_set else None
    return None


def _imports_of(message: Message | None) -> list[Import]:
    if isinstance(message, SubmitFiles):
        return [file.import_ for file in message.files]
    return [message.import_] if isinstance(message, ImportEvent) else []


async def park(context: Context, envelope: Envelope) -> None:
    if envelope.topic == PROBE:
        return
    while await database_is_down(context.pool):
        await asyncio.sleep(1)
    headers, envelope = envelope.storable(*ATTEMPT_HEADERS).headers, envelope.storable()
    message = _decoded(envelope)
    attempts = headers.get("anp-attempts")
    imports = _imports_of(message)
    async with context.transaction() as tx:
        parked = await tx.db.fetchval(
            sql.park,
            context.service,
            message.message_id
            if message
            else UUID(bytes=sha256(envelope.topic.encode() + envelope.body).digest()[:16]),
            envelope.topic,
            envelope.headers,
            envelope.body,
            [each.import_id for each in imports],
            dataset_of(message) if message else None,
            attempts if isinstance(attempts, int) else CRASH_LIMIT,
            str(headers.get("anp-first-error", CRASHED)),
            str(headers.get("anp-last-error", CRASHED)),
            envelope.topic in MESSAGES and MESSAGES[envelope.topic].follows_up,
        )
        if parked and not isinstance(message, ImportStuck):
            for each in imports:
                tx.emit(ImportStuck(import_=each))


def _fail_imports(tx: Transaction, message: Message | None, command: DeadLetterDecision) -> None:
    """An import that has ended stays as it is. ImportStuck is about another dead letter, which decides."""
    text = f"{command.by} discarded its dead letter: {command.reason}"
    if isinstance(message, ImportFailed):
        # Its rejected rows are left out, since storing them may be what went wrong.
        tx.emit(ImportFailed(import_=message.import_, code=message.code, message=message.message))
    elif not isinstance(message, ImportStuck):
        for each in _imports_of(message):
            tx.emit(ImportFailed(import_=each, code=ErrorCode.DISCARDED, message=text))


async def _settle(tx: Transaction, command: DeadLetterDecision) -> None:
    service, replay = command.service, isinstance(command, ReplayDeadLetters)
    letters = await tx.db.fetch(sql.named_letters, service, command.letter_ids)
    if not letters:
        raise Refused(f"The {service} has no such dead letter waiting. See `anp dlq list`.")
    for letter in letters:
        behind = letter["follows_up"] and letter["state"] == "discarded" and not letter["superseded"]
        if letter["state"] != "dead" and not (replay and behind):
            raise Refused(f"Nothing was done: {told(letter)}")
    verb = "replayed" if replay else "discarded"
    too_late = [letter for letter in letters if replay and letter["failed"]]
    chosen = [letter for letter in letters if letter not in too_late]
    ids = [letter["letter_id"] for letter in chosen]
    await tx.db.execute(sql.settle_letters, service, ids, verb, command.by, command.reason)
    for letter in chosen:
        envelope = Envelope(letter["topic"], letter["headers"], letter["body"])
        if replay:
            tx.take_again(envelope)
        elif not letter["follows_up"]:
            _fail_imports(tx, _decoded(envelope), command)

    said = [f"{service}: {len(chosen)} {verb}."] if chosen else []
    if too_late:
        tx.refused = True
        said.append(
            f"The import of {too_late[0]['failed']} has already failed, so a replay would do nothing. "
            "Discard its dead letter, and import the file again."
            + (f" The same goes for {len(too_late) - 1} more." if too_late[1:] else "")
        )
    if not replay and any(letter["follows_up"] for letter in chosen):
        said.append(
            f"What is published stays so, but the {service} has not taken it in. "
            "Such a letter can still be replayed, and `anp status` lists it until then."
        )
    tx.answer = " ".join(said)


async def decide(command: DeadLetterDecision, work: Work) -> None:
    if command.service != work.service:
        return
    async with work.commit() as tx:
        await lock(tx.db, f"dead letters of {work.service}")
        async with deciding(tx, command, [f"letter {each}" for each in command.letter_ids]):
            await _settle(tx, command)
