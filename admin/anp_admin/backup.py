"""One instant of an installation, in a folder: its tables, its source bytes, and the batches that it still needs.

tables/SCHEMA.TABLE.gz   PostgreSQL's COPY text
blobs/                   laid out as the blob store is
manifest.json            written last, so a folder without it is not a backup
"""

import gzip
import shutil
from collections.abc import Callable
from datetime import datetime
from graphlib import TopologicalSorter
from pathlib import Path

from pydantic import BaseModel, ValidationError

from anp_admin import migrate
from anp_contracts.errors import AnpError
from anp_contracts.messages.base import Sha256, now
from anp_contracts.vocabulary import SERVICES
from anp_runtime import retention
from anp_runtime.blobs import BlobKind, Blobs, blob_key, checksum, flush
from anp_runtime.database import Connection, Queries, lock

sql = Queries(__file__, "backup.sql")

SCHEMAS = ("runtime", "official", "directory", "ops", *SERVICES)
"""The read model is not saved: a restore makes it again from these."""
MANIFEST = "manifest.json"

Tick = Callable[[], None]
"""Called after each table and each blob."""


class Manifest(BaseModel):
    taken_at: datetime
    migrations: list[str]
    sequences: dict[str, int]
    tables: dict[str, Sha256]
    blobs: dict[BlobKind, list[Sha256]]
    lost_sources: list[Sha256]
    """The archive lists these, and the blob store did not have them."""


def _table_file(folder: Path, table: str) -> Path:
    return folder / "tables" / f"{table}.gz"


def _blob_file(folder: Path, kind: BlobKind, sha256: str) -> Path:
    return folder / "blobs" / blob_key(kind, sha256)


async def _tables(db: Connection) -> list[str]:
    """Each comes after those that it refers to."""
    parents = {row["name"]: row["parents"] for row in await db.fetch(sql.tables, SCHEMAS)}
    return list(TopologicalSorter(parents).static_order())


async def _stored(blobs: Blobs, kind: BlobKind) -> set[str]:
    return {each["path"].rpartition("/")[2] async for page in blobs.store.list_async(kind) for each in page}


async def save(db: Connection, blobs: Blobs, folder: Path, tick: Tick) -> Manifest:
    """The services may run meanwhile. `db` is an admin's connection."""
    if folder.exists() and any(folder.iterdir()):
        raise AnpError(f"{folder} is not empty. Name a new folder for the backup.")
    (folder / "tables").mkdir(parents=True)
    folder.chmod(0o700)
    taken_at, tables = now(), {}
    async with db.transaction(isolation="repeatable_read", readonly=True):
        migrations = sorted(await migrate.applied(db))
        for table in await _tables(db):
            with gzip.open(_table_file(folder, table), "wb", compresslevel=1) as file:
                schema, name = table.split(".")
                await db.copy_from_table(name, schema_name=schema, output=file)  # type: ignore[arg-type]
            tables[table] = checksum(_table_file(folder, table))
            tick()
        sequences = {row["name"]: row["last_value"] for row in await db.fetch(sql.sequences, SCHEMAS)}
        archived = {row["sha256"] for row in await db.fetch(sql.archived)}
        under_way = [row["body"] for row in await db.fetch(sql.under_way)]
        needed = {row["sha256"] for row in await db.fetch(sql.needed_batches)}
        needed.update(await retention.named_by_dead_letters(db), *map(retention.checksums_in, under_way))
    # A blob is stored before any row names it, so a listing made now has all that the snapshot knows.
    kept: dict[BlobKind, list[str]] = {
        "sources": sorted(await _stored(blobs, "sources")),
        "batches": sorted(await _stored(blobs, "batches") & needed),
    }
    for kind, checksums in kept.items():
        for sha256 in checksums:
            copy = _blob_file(folder, kind, sha256)
            copy.parent.mkdir(parents=True, exist_ok=True)
            async with blobs.on_disk(kind, sha256) as path:
                shutil.copyfile(path, copy)
            if checksum(copy) != sha256:
                raise AnpError(
                    f"{blob_key(kind, sha256)} is damaged in the blob store. Replace or remove it."
                )
            tick()
    manifest = Manifest(
        taken_at=taken_at,
        migrations=migrations,
        sequences=sequences,
        tables=tables,
        blobs=kept,
        lost_sources=sorted(archived.difference(kept["sources"])),
    )
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1))
    flush(*folder.rglob("*"), folder)
    return manifest


def verified(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        raise AnpError(f"{folder} is not a finished backup: it has no readable {MANIFEST}.") from None
    files = {_table_file(folder, table): sha256 for table, sha256 in manifest.tables.items()}
    files |= {_blob_file(folder, kind, each): each for kind, kept in manifest.blobs.items() for each in kept}
    for path, sha256 in files.items():
        if not path.is_file() or checksum(path) != sha256:
            raise AnpError(f"The backup is damaged: {path} is missing or has changed. Nothing was restored.")
    return manifest


async def _refuse_if_used(db: Connection) -> None:
    if not await migrate.applied(db):
        raise AnpError("This database is not prepared. Run `anp migrate`, then restore.")
    if await db.fetchval(sql.in_use):
        raise AnpError(
            "This installation has data of its own, and was left as it is. "
            "Restore into a new one, started with `anp up --offline`."
        )


async def load(db: Connection, blobs: Blobs, folder: Path, tick: Tick) -> Manifest:
    """Fill an installation that has no data. The database changes in one transaction, or not at all."""
    await _refuse_if_used(db)
    manifest, current = verified(folder), await migrate.applied(db)
    migrations = set(manifest.migrations) - migrate.RETIRED
    if newer := migrations - current:
        raise AnpError(f"A newer release made this backup ({min(newer)}). Upgrade anp-ingest, then restore.")
    for kind, checksums in manifest.blobs.items():
        for sha256 in checksums:
            await blobs.put(kind, _blob_file(folder, kind, sha256), sha256)
            tick()
    async with db.transaction():
        await lock(db, "migrate")
        await db.execute(f"LOCK {', '.join(await _tables(db))}")
        await _refuse_if_used(db)
        if current != migrations:
            # An older release's rows go into that release's tables, and are then migrated as in an upgrade.
            await db.execute(f"DROP SCHEMA readmodel, {', '.join(SCHEMAS)} CASCADE")
            await db.execute(sql.forget_migrations)
            await migrate.create_tables(db, only=migrations)
        tables = await _tables(db)
        await db.execute(f"TRUNCATE {', '.join(tables)}")
        for table in tables:
            with gzip.open(_table_file(folder, table)) as file:
                schema, name = table.split(".")
                await db.copy_to_table(name, schema_name=schema, source=file)  # type: ignore[arg-type]
            tick()
        await db.executemany(sql.set_sequence, manifest.sequences.items())
        await db.execute(f"ANALYZE {', '.join(tables)}")
        await migrate.apply(db)
        await db.execute(sql.record_restore)
        await db.execute(sql.fill_read_model)
    return manifest
