"""Records what a file says about its stations. None of it shows until the revision is published."""

from hashlib import blake2b

import polars as pl

from anp_contracts.batches import SCHEMAS
from anp_contracts.messages.rows import Content, RowsParsed, RowsResolved, Table
from anp_contracts.stations import station_id
from anp_resolver import search
from anp_resolver.places import number_places
from anp_runtime.blobs import Blobs
from anp_runtime.database import Connection, Queries, copy_frame, lock
from anp_runtime.frames import read_batch, write_batch
from anp_runtime.work import Work

sql = Queries(__file__)

DESCRIPTION = [
    "place_no",
    *(
        name
        for name in SCHEMAS[Table.STATIONS]
        if name not in ("station_key", "cnpj", "seen_on", "lpg", "place")
    ),
]


async def _read(blobs: Blobs, content: Content, table: Table) -> pl.DataFrame:
    frames = [await read_batch(blobs, batch) for batch in content.batches_of(table)]
    return pl.concat(frames) if frames else SCHEMAS[table].to_frame()


def _digests(stations: pl.DataFrame, kind: str) -> pl.Series:
    """These are stored, so they cannot come from polars' own hash, which may change with its version."""
    fields = pl.col(DESCRIPTION).cast(pl.String).fill_null("")
    texts = stations.select(pl.concat_str(pl.lit(kind), fields, separator="\x1f").cast(pl.Binary)).to_series()
    digests = [blake2b(text, digest_size=8).digest() for text in texts.to_list()]
    return pl.Series("digest", digests, pl.Binary).bin.reinterpret(dtype=pl.Int64, endianness="little")


async def _add_versions(db: Connection, stations: pl.DataFrame) -> None:
    unseen = await db.fetchrow(sql.unseen, stations["station_key"].to_list(), stations["digest"].to_list())
    new_versions, new_stations = unseen or (None, None)
    if new_stations:
        added = stations.select("station_key", "cnpj")[new_stations]
        ids = pl.Series("station_id", [station_id(cnpj).hex for cnpj in added["cnpj"].to_list()])
        await copy_frame(db, "resolver.stations", added.with_columns(ids))
    if new_versions:
        await copy_frame(
            db, "resolver.versions", stations.select("station_key", "digest", *DESCRIPTION)[new_versions]
        )
        await search.index(db, stations[new_versions])


async def resolve(event: RowsParsed, work: Work) -> None:
    content = event.content
    places = await _read(work.blobs, content, Table.PLACES)
    stations = await _read(work.blobs, content, Table.STATIONS)
    async with work.commit() as tx:
        # One writer at a time, so that what is new can simply be copied in.
        await lock(tx.db, "directory")
        places = await number_places(tx.db, places)
        if not await tx.db.fetchval(sql.has_evidence, content.revision_id):
            stations = stations.sort("station_key")
            stations = stations.with_columns(
                places.select("place_no", "uf", "municipality")[stations["place"]]
            )
            stations = stations.with_columns(_digests(stations, content.dataset.kind))
            await _add_versions(tx.db, stations)
            await tx.db.execute(
                sql.add_evidence,
                content.revision_id,
                *(stations[name].to_list() for name in ("station_key", "digest", "seen_on", "lpg")),
                places["place_no"].to_list(),
                places["rows"].to_list(),
            )
        unknown = places.filter(pl.col("ibge_code").is_null())
        if not content.batches_of(Table.STATIONS):
            # A summary's state rows name no municipality, and are right not to.
            unknown = unknown.drop_nulls("municipality")
        tx.emit(
            RowsResolved(
                import_=event.import_,
                source=event.source,
                content=content,
                places=await write_batch(work.blobs, Table.PLACES, places.select("place_no")),
                unknown_municipality=int(unknown["rows"].sum()),
            )
        )
