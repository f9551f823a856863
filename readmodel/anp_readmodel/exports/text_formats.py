"""Frames as CSV, JSON Lines and GeoJSON."""

import codecs
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from anp_contracts.sources import ATTRIBUTION
from anp_readmodel.exports.selection import EXTERNAL_ID, Format, Selection

# The columns that the product itself spells, which need no guard.
_OWN = ("cnpj", "cep", "station_id", "revision_id", "fuel", "unit", "uf")
_SOURCE_TEXT = pl.selectors.string() - pl.selectors.by_name(_OWN, require_all=False)

# Excel drops the leading zeros of bare digits, and reads a point as a thousands mark.
_EXCEL_SPELLINGS = {
    "cnpj": (r"^(..)(...)(...)(....)(..)$", "$1.$2.$3/$4-$5"),
    "cep": (r"^(.....)(...)$", "$1-$2"),
    "raw_price": (r"^([^,]*)\.([0-9]*)$", "$1,$2"),
}
# House numbers such as 10-12, 1/2 and 5E3 would become dates and powers of ten.
_MISREAD_BY_EXCEL = r"^([0-9]+([-/:][0-9]+)+|[0-9]+[eE][0-9]+)$"
# IDs such as 007, 1.10 and those of twelve digits would become other numbers.
_ID_MISREAD_BY_EXCEL = r"^(0[0-9]+|[0-9]{12,}|[0-9]+([.,][0-9]+)+)$"


@dataclass(frozen=True)
class TextFormat:
    rows: Callable[[pl.DataFrame], bytes]
    opening: bytes = b""
    between: bytes = b""
    closing: bytes = b""
    rows_at_once: int = 20_000
    """Fewer for JSON, which takes several times the memory."""


def _written(write: Callable[..., None], **options: Any) -> bytes:
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def _without_formulas(frame: pl.DataFrame, other_separator: str) -> pl.DataFrame:
    """An apostrophe goes before whatever could start a formula, even if the file is split on the wrong mark."""
    start = rf"""(^|[{other_separator}\t\r\n])([\s"]*[-=+@])"""
    return frame.with_columns(_SOURCE_TEXT.str.replace_all(start, "$1'$2"))


def _csv(frame: pl.DataFrame) -> bytes:
    return _written(_without_formulas(frame, ";").write_csv, include_header=False)


def _excel_csv(frame: pl.DataFrame) -> bytes:
    frame = _without_formulas(frame, ",").with_columns(_SOURCE_TEXT.str.replace(_MISREAD_BY_EXCEL, "'$1"))
    frame = frame.with_columns(pl.selectors.starts_with(EXTERNAL_ID).str.replace(_ID_MISREAD_BY_EXCEL, "'$1"))
    frame = frame.with_columns(
        pl.col(name).str.replace(*spelling) for name, spelling in _EXCEL_SPELLINGS.items() if name in frame
    )
    layout = {"separator": ";", "line_terminator": "\r\n", "date_format": "%d/%m/%Y", "decimal_comma": True}
    return _written(frame.write_csv, include_header=False, **layout)


def _features(frame: pl.DataFrame) -> bytes:
    point = pl.struct(type=pl.lit("Point"), coordinates=pl.concat_list("longitude", "latitude"))
    features = frame.select(
        type=pl.lit("Feature"),
        geometry=pl.when(pl.col("latitude").is_not_null()).then(point),
        properties=pl.struct(pl.exclude("latitude", "longitude")),
    )
    return _written(features.write_ndjson).rstrip().replace(b"\n", b",\n")


def csv_format(columns: list[str]) -> TextFormat:
    return TextFormat(_csv, f"{','.join(columns)}\n".encode())


def text_format(wanted: Selection, columns: list[str]) -> TextFormat:
    if wanted.format is Format.JSONL:
        return TextFormat(lambda frame: _written(frame.write_ndjson), rows_at_once=2000)
    if wanted.format is Format.GEOJSON:
        opening = f'{{"type":"FeatureCollection","attribution":{json.dumps(ATTRIBUTION)},"features":[\n'
        return TextFormat(_features, opening.encode(), b",\n", b"\n]}\n", rows_at_once=2000)
    if wanted.excel:
        return TextFormat(_excel_csv, codecs.BOM_UTF8 + f"{';'.join(columns)}\r\n".encode())
    return csv_format(columns)
