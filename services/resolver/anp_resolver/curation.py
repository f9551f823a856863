"""An operator's corrections. They lie over the sources' evidence, so no import touches them."""

import re

from anp_contracts.cnpj import format_cnpj
from anp_contracts.cpf import mask_field
from anp_contracts.errors import Refused
from anp_contracts.messages.directory import DirectoryChanged, EditStation, StationField, fact_subjects
from anp_resolver.places import municipality
from anp_runtime import decisions
from anp_runtime.database import Connection, Queries, lock
from anp_runtime.outbox import Transaction
from anp_runtime.work import Work

sql = Queries(__file__)

LONGEST = 200


async def _checked(db: Connection, field: StationField, typed: str) -> dict[str, str]:
    text = " ".join(typed.split())
    if len(text) > LONGEST or not text.isprintable():
        raise Refused(f"The {field.label} must be printable text of at most {LONGEST} characters.")
    match field:
        case StationField.CEP if text:
            text = re.sub(r"[-. ]", "", text)
            if not re.fullmatch(r"[0-9]{8}", text):
                raise Refused(f"A CEP has eight digits, and {typed!r} does not.")
        case StationField.IBGE_CODE:
            if not re.fullmatch(r"[0-9]{7}", text):
                raise Refused(f"An IBGE code has seven digits, and {typed!r} does not.")
            return {field: text, "uf": (await municipality(db, int(text)))[0]}
    return {field: mask_field(field, text)}


async def _edit(tx: Transaction, command: EditStation) -> None:
    station = await tx.db.fetchrow(sql.station, command.station_id)
    if station is None:
        raise Refused("Nothing was done, because no published file names this station now.")
    key = station["station_key"]
    facts: dict[str, str] = {}
    for field, typed in command.facts.items():
        facts |= await _checked(tx.db, field, typed)
    for correction in await tx.db.fetch(sql.other_corrections, command.station_id, facts):
        decisions.protect(correction, command)
    released = [*command.release, *(["uf"] if StationField.IBGE_CODE in command.release else [])]
    before = {field: station[field] for field in (*facts, *released)}
    await tx.db.execute(sql.edit_station, key, facts, released, before, command.by, command.reason)
    await tx.db.execute(sql.drop_empty_curation, key)
    subject = {"station_id": command.station_id, "cnpj": station["cnpj"], "fields": list(before)}
    await tx.db.execute(sql.record_change, "station-edit", subject)
    await tx.db.execute(sql.show_station, key)
    tx.emit(DirectoryChanged(station_id=command.station_id))
    done = [
        *(
            f"the {field.label} is {repr(facts[field]) if facts[field] else 'empty'}"
            for field in command.facts
        ),
        *(f"the {field.label} follows the sources again" for field in command.release),
    ]
    tx.answer = f"Edited {format_cnpj(station['cnpj'])}: {', '.join(done)}."


async def edit_station(command: EditStation, work: Work) -> None:
    if not command.facts and not command.release:
        raise Refused("Nothing to change: give a fact, or a field to release.")
    if both := set(command.facts) & set(command.release):
        raise Refused(f"The {min(both).label} cannot be both set and released.")
    async with work.commit() as tx:
        await lock(tx.db, "directory")
        subjects = fact_subjects(command.station_id, [*command.facts, *command.release])
        async with decisions.deciding(tx, command, subjects):
            await _edit(tx, command)
