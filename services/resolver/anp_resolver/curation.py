"""An operator's corrections. They lie over the sources' evidence, so no import touches them."""

import re

import polars as pl

from anp_contracts.errors import Refused
from anp_contracts.messages.directory import DirectoryChanged, EditStation, StationField
from anp_contracts.text import mask_cpf
from anp_resolver import search
from anp_resolver.places import municipality
from anp_runtime.database import Connection, Queries, copy_frame, lock
from anp_runtime.work import Work

sql = Queries(__file__)

LONGEST = 200


async def _checked(db: Connection, field: StationField, typed: str) -> dict[str, str]:
    text = " ".join(typed.split())
    if len(text) > LONGEST or not text.isprintable():
        raise Refused(f"{field} must be printable text of at most {LONGEST} characters.")
    match field:
        case StationField.LEGAL_NAME | StationField.TRADE_NAME:
            text = mask_cpf(text)
        case StationField.CEP if text:
            text = re.sub(r"[-. ]", "", text)
            if not re.fullmatch(r"[0-9]{8}", text):
                raise Refused(f"A CEP has eight digits, and {typed!r} does not.")
        case StationField.IBGE_CODE:
            if not re.fullmatch(r"[0-9]{7}", text):
                raise Refused(f"An IBGE code has seven digits, and {typed!r} does not.")
            return {field: text, "uf": (await municipality(db, int(text)))[0]}
    return {field: text}


async def edit_station(command: EditStation, work: Work) -> None:
    if not command.facts and not command.release:
        raise Refused("Nothing to change: give a fact, or a field to release.")
    if both := set(command.facts) & set(command.release):
        raise Refused(f"{min(both)} cannot be both set and released.")
    async with work.commit() as tx:
        await lock(tx.db, "directory")
        station = await tx.db.fetchrow(sql.station, command.station_id)
        if station is None:
            raise Refused(f"No published station has the ID {command.station_id}.")
        facts: dict[str, str] = {}
        for field, typed in command.facts.items():
            facts |= await _checked(tx.db, field, typed)
        released = [*command.release, *(["uf"] if StationField.IBGE_CODE in command.release else [])]
        before = {field: station[field] for field in (*facts, *released)}
        key = station["station_key"]
        await tx.db.execute(sql.edit_station, key, facts, released, before, command.by, command.reason)
        await tx.db.execute(sql.drop_empty_curation, key)
        [edited] = await tx.db.fetch(sql.station, command.station_id)
        await copy_frame(
            tx.db, "resolver.postings", search.postings(pl.DataFrame([{**edited, "station_id": None}]))
        )
        subject = {"station_id": command.station_id, "cnpj": station["cnpj"], "fields": list(before)}
        await tx.db.execute(sql.record_change, "station-edit", subject)
        tx.emit(DirectoryChanged(station_id=command.station_id))
        tx.answer = f"Edited {station['cnpj']}: {', '.join(before)}."
