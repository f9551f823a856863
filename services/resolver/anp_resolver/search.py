"""Keeps the index that text search reads. Names reach it with their CPFs masked."""

import polars as pl

from anp_contracts.text import SEARCHED_DETAILS, SEARCHED_NAMES, search_words
from anp_runtime.database import Connection, Queries, copy_frame
from anp_runtime.work import Context

sql = Queries(__file__, "search.sql")


def _postings(stations: pl.DataFrame, fields: tuple[str, ...]) -> pl.DataFrame:
    text = pl.concat_str(pl.col(fields).cast(pl.String), separator=" ", ignore_nulls=True)
    tokens = stations.select(keys=pl.col("station_key").cast(pl.String), token=text.str.split(" "))
    by_token = tokens.explode("token").group_by("token").agg(pl.col("keys").str.join(","))
    words = pl.Series("word", map(search_words, by_token["token"].to_list()), pl.List(pl.String))
    by_word = by_token.with_columns(words).explode("word").drop_nulls("word").group_by("word")
    return by_word.agg(station_keys="{" + pl.col("keys").str.join(",") + "}").sort("word")


async def index(db: Connection, stations: pl.DataFrame) -> None:
    """Make these descriptions findable."""
    for fields, in_name in ((SEARCHED_NAMES, True), (SEARCHED_DETAILS, False)):
        await copy_frame(db, "resolver.postings", _postings(stations, fields).with_columns(in_name=in_name))


async def merge_postings(context: Context) -> None:
    """Leaves one row for a word, with each station once, so that search does not slow as versions pile up."""
    await context.pool.execute(sql.merge_postings)
