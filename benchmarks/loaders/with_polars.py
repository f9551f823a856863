"""The floor: polars, COPY as text and one index."""

import io
from pathlib import Path

import fastexcel  # noqa: F401 (loaded before the clock starts)
import polars as pl
import psycopg2


def read(path: Path) -> pl.DataFrame:
    if path.suffix == ".xlsx":
        return pl.read_excel(path, read_options={"header_row": 9}, infer_schema_length=0)
    return pl.read_csv(path, separator=";", infer_schema=False).rename({"CNPJ da Revenda": "CNPJ"})


def load(url: str, paths: list[Path]) -> None:
    with psycopg2.connect(url) as db, db.cursor() as cursor:
        for path in paths:
            frame = read(path)
            columns = ", ".join(f'"{name}" text' for name in frame.columns)
            cursor.execute(f"CREATE TABLE IF NOT EXISTS loaded.prices ({columns})")
            frame.write_csv(text := io.BytesIO(), include_header=False)
            text.seek(0)
            cursor.copy_expert("COPY loaded.prices FROM STDIN (FORMAT csv)", text, size=1 << 20)
        cursor.execute('CREATE INDEX ON loaded.prices ("CNPJ")')
