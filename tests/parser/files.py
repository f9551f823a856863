"""Reading bytes as the worker does, and the small files that the parser's tests spoil."""

import io
import json
import tempfile
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from anp_cli.generator import stations, survey
from anp_contracts.batches import SCHEMAS
from anp_contracts.messages.rows import Content, Table
from anp_parser.job import Failure, Job, Limits
from anp_parser.parse import parse_file

WEEK = date(2025, 6, 8)
TODAY = date(2026, 12, 31)
SHEET = "POSTOS REVENDEDORES"


@dataclass
class Parsed:
    content: Content
    tables: dict

    def __getattr__(self, table):
        return self.tables[table]

    @property
    def rejected(self):
        return dict(self.quarantine.select("row", "reason").iter_rows())

    def cells(self, row):
        return json.loads(self.quarantine.filter(row=row)["cells"].item())

    def station(self, cnpj):
        return self.stations.filter(cnpj=cnpj).row(0, named=True)

    def meaning(self):
        """All that must survive another way of saving the file."""
        prices = self.prices.drop("raw_price").sort(pl.all())
        return (
            self.content.dataset,
            prices.rows(),
            self.stations.rows(),
            self.places.rows(),
            self.summaries.rows(),
        )


def job_for(data, folder, today=TODAY, **limits):
    (folder / "source").write_bytes(data.read_bytes() if isinstance(data, Path) else data)
    return Job(path=folder / "source", sha256="0" * 64, today=today, folder=folder, limits=Limits(**limits))


def outcome(data, **options):
    with tempfile.TemporaryDirectory() as name:
        result = parse_file(job_for(data, Path(name), **options))
        if isinstance(result, Failure):
            return result
        tables = {}
        for table, schema in SCHEMAS.items():
            batches = [
                pl.read_ipc((Path(name) / batch.sha256).read_bytes()) for batch in result.batches_of(table)
            ]
            assert [len(batch) for batch in batches] == [batch.rows for batch in result.batches_of(table)]
            assert table is not Table.PRICES or all(batch["station_key"].is_sorted() for batch in batches)
            tables[table.value] = pl.concat([pl.DataFrame(schema=schema), *batches])
        return Parsed(result, tables)


def parse(data, **options):
    result = outcome(data, **options)
    assert isinstance(result, Parsed), result
    return result


def failure(data, **options):
    result = outcome(data, **options)
    assert isinstance(result, Failure), result.content
    return result


def some_rows(count=12, week=WEEK):
    """One row for each of `count` stations."""
    return [survey([station], week, seed)[0] for seed, station in enumerate(stations(count, lpg_share=0))]


def zipped(members):
    with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def unzipped(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_sheet_xml(data, change):
    parts = unzipped(data)
    name = "xl/worksheets/sheet1.xml"
    return zipped(parts | {name: change(parts[name].decode())})
