"""Keeps the index that text search reads. Names reach it with their CPFs masked."""

import polars as pl

from anp_contracts.text import SEARCHED_DETAILS, SEARCHED_NAMES, search_words
from anp_runtime.database import Queries
from anp_runtime.work import Context

sql = Queries(__file__, "search.sql")


def _postings(stations: pl.DataFrame, fields: tuple[str, ...]) -> pl.DataFrame:
    # Many stations share a street or a brand, so each distinct text is split once.
    keys = pl.col("station_key").cast(pl.String).str.join(",").alias("keys")
    texts = pl.concat(stations.group_by(token=pl.col(field).cast(pl.String)).agg(keys) for field in fields)
    tokens = texts.drop_nulls().with_columns(pl.col("token").str.split(" ")).explode("token")
    distinct = tokens["token"].unique()
    words = pl.Series("word", [" ".join(search_words(token)) for token in distinct.to_list()], pl.String)
    spelled = pl.DataFrame([distinct, words.str.split(" ")]).explode("word").filter(pl.col("word") != "")
    by_word = tokens.join(spelled, on="token").group_by("word").agg(pl.col("keys").str.join(","))
    return by_word.select("word", station_keys=pl.format("{{{}}}", "keys")).sort("word")


def postings(stations: pl.DataFrame) -> pl.DataFrame:
    """The rows that make these descriptions findable."""
    return pl.concat(
        _postings(stations, fields).with_columns(in_name=in_name)
        for fields, in_name in ((SEARCHED_NAMES, True), (SEARCHED_DETAILS, False))
    )


async def merge_postings(context: Context) -> None:
    """Leaves one row for a word, with each station once, so that search does not slow as versions pile up."""
    await context.pool.execute(sql.merge_postings)
