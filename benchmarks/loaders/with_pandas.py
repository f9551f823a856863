"""pandas with its fastest workbook engine, then `to_sql`."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import psycopg2  # noqa: F401 (loaded before the clock starts)
import sqlalchemy


def frames(path: Path) -> Iterator[pd.DataFrame]:
    if path.suffix == ".xlsx":
        mixed = ["CNPJ", "RAZÃO", "FANTASIA", "ENDEREÇO", "NÚMERO", "COMPLEMENTO", "BAIRRO", "CEP"]
        yield pd.read_excel(path, engine="calamine", header=9, dtype=dict.fromkeys(mixed, str))
    else:
        dates = {"parse_dates": ["Data da Coleta"], "date_format": "%d/%m/%Y"}
        yield from pd.read_csv(
            path, sep=";", decimal=",", dtype={"Numero Rua": str}, chunksize=100_000, **dates
        )


def load(url: str, paths: list[Path]) -> None:
    engine = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg2:"))
    for path in paths:
        for frame in frames(path):
            frame.to_sql("prices", engine, schema="loaded", if_exists="append", index=False)
