"""The account of one file: every row that was read, what became of it, and the batches."""

import hashlib
import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from anp_contracts.batches import SCHEMAS, masked
from anp_contracts.cpf import mask_cpf
from anp_contracts.errors import BadFile
from anp_contracts.messages.rows import Batch, Content, Dataset, RowCounts, Table, revision_id
from anp_contracts.sources import KINDS
from anp_contracts.vocabulary import SKIPPED, ErrorCode, Fuel, Reason
from anp_parser.columns import REASON, Judge, tidy, unusable
from anp_parser.days import EARLIEST, FIRST_SURVEY, parse_day, read_day
from anp_parser.job import Failure, Job
from anp_parser.limits import enforce
from anp_parser.outliers import out_of_order
from anp_parser.sheet import Sheet
from anp_parser.spool import ahead, regroup

BATCH_ROWS = 100_000
_QUARANTINE_BATCH_ROWS = 25_000  # raw cells make these rows wide
_REJECTED = pl.DataFrame(schema={"reason": REASON, "field": pl.String, "repeats_row": pl.UInt32})
_VERDICT = pl.selectors.by_name(_REJECTED.columns, require_all=False)


@dataclass(frozen=True)
class Reading:
    """What a layout found, once it has given its batches and its rejected rows to the ledger."""

    dataset: Dataset
    accepted: int
    fuels: tuple[Fuel, ...] = ()
    volume: float | None = None
    """What the gates compare, if not the accepted rows."""


class NoRows(BadFile):
    """The whole file was read and no row was accepted, so its counts and rejected rows are worth keeping."""


def _field_at_fault(reasons: Sequence[pl.Series | pl.Expr]) -> pl.Expr:
    """The name of the first of these reasons that a row has."""
    named = (pl.lit(each) if isinstance(each, pl.Series) else each for each in reasons)
    return pl.coalesce(pl.when(each.is_not_null()).then(pl.lit(each.meta.output_name())) for each in named)


class Ledger:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.read = 0
        self.reasons: Counter[str] = Counter()
        self.nulled: Counter[str] = Counter()
        self.restored: Counter[str] = Counter()
        self._out_of_order: dict[Fuel, tuple[int, int]] = {}
        self._future_days: set[date] = set()
        self._rejected: defaultdict[Sheet, list[pl.DataFrame]] = defaultdict(list)
        self._batches: list[Batch] = []

    def chunks(
        self, sheet: Sheet, *fields: str, skip: tuple[Reason, pl.Expr] | None = None
    ) -> Iterator[pl.DataFrame]:
        """`row` and the raw text of `fields` (default: all) for the rows that have the header's shape.

        The others are recorded. Blank rows, and those that match `skip`, are counted and kept nowhere.
        """
        for read, filled, chunk in ahead(sheet.split_rows(fields, skip[1] if skip else None)):
            self.read += read
            self.skip(Reason.BLANK_ROW, read - filled)
            if skip:
                self.skip(skip[0], filled - len(chunk))
            yield self.sift(sheet, chunk)

    def whole(self, sheet: Sheet) -> pl.DataFrame:
        """All chunks at once, for a table that is small."""
        return pl.concat(self.chunks(sheet))

    def sift(self, sheet: Sheet, rows: pl.DataFrame, *reasons: pl.Series | pl.Expr) -> pl.DataFrame:
        """The rows with no reason against them. The others are recorded under the first that they have.

        The reasons are the arguments, each named after the field at fault. Without any, `rows` has the column
        `reason`, and may have the others that `repeats` adds.
        """
        if reasons:
            rows = rows.with_columns(reason=pl.coalesce(reasons))
        if rows["reason"].null_count() < len(rows):
            if reasons:
                rows = rows.with_columns(field=_field_at_fault(reasons))
            rejected = rows.select("row", _VERDICT).drop_nulls("reason")
            self._rejected[sheet].append(rejected)
            self.reasons.update(dict(rejected["reason"].value_counts().iter_rows()))
            rows = rows.filter(pl.col("reason").is_null())
        return rows.drop(_VERDICT)

    def skip(self, reason: Reason, rows: int) -> None:
        """Count rows that the product has no use for, and does not keep."""
        self.reasons += Counter({reason.value: rows})

    def day(self, text: str, earliest: date = FIRST_SURVEY) -> date | Reason:
        """`parse_day`, noting the days that a later reading of the file would accept."""
        verdict = parse_day(text, self.job.today, earliest)
        if verdict is Reason.FUTURE_DATE and (day := read_day(text, self.job.today)):
            self._future_days.add(day)
        return verdict

    def optional_days(self) -> Judge:
        return Judge(lambda text: self.day(text, EARLIEST) if text.strip() else None, pl.Date)

    def optional(self, judge: Judge, texts: pl.Series) -> pl.Series:
        """The values of a column whose faults cost no row: they become null, and are counted."""
        values, reasons = judge(texts)
        self.nulled += Counter({texts.name: reasons.count()})
        return values

    def void(self, rows: pl.DataFrame, **faults: pl.Expr) -> pl.DataFrame:
        """`optional` for faults that an expression finds, by column."""
        found = rows.select(**faults)
        self.nulled += Counter(found.sum().row(0, named=True))
        return rows.with_columns(pl.when(~found[name].fill_null(False)).then(name) for name in faults)

    def texts(self, rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """`rows` with these optional text columns tidied."""
        tidied = rows.with_columns(tidy(pl.col(name)) for name in columns)
        return self.void(tidied, **{name: unusable(pl.col(name)) for name in columns})

    def compare_fuels(self, prices: pl.DataFrame, *same: str) -> None:
        """Count the prices that are in the wrong order, which is how the gates tell swapped labels."""
        for fuel, (wrong, pairs) in out_of_order(prices, *same).items():
            before = self._out_of_order.get(fuel, (0, 0))
            self._out_of_order[fuel] = before[0] + wrong, before[1] + pairs

    def write(self, table: Table, rows: pl.DataFrame) -> None:
        """Add batches with the table's columns, null where `rows` lacks one. Places stay in one batch."""
        shaped = rows.select(
            (pl.col(name) if name in rows.columns else pl.lit(None)).cast(dtype).alias(name)
            for name, dtype in SCHEMAS[table].items()
        )
        for batch in [shaped] if table is Table.PLACES else shaped.iter_slices(BATCH_ROWS):
            buffer = io.BytesIO()
            masked(batch.rechunk()).write_ipc(buffer, compression="lz4")
            sha256 = hashlib.sha256(buffer.getbuffer()).hexdigest()
            (self.job.folder / sha256).write_bytes(buffer.getbuffer())
            self._batches.append(Batch(table=table, sha256=sha256, rows=len(batch), masked=True))

    def counts(self, accepted: int) -> RowCounts:
        duplicate = self.reasons[Reason.DUPLICATE]
        skipped = sum(self.reasons[reason] for reason in SKIPPED)
        return RowCounts(
            read=self.read,
            accepted=accepted,
            duplicate=duplicate,
            quarantined=self.reasons.total() - duplicate - skipped,
            skipped=skipped,
        )

    def require_rows(self) -> None:
        """Fail the file if every row read so far has been turned away."""
        if self.read > self.reasons.total():
            return
        if not self._rejected:
            raise NoRows(ErrorCode.NO_ROWS, "The file has no rows of data. Download it again.")
        raise NoRows(
            ErrorCode.NO_ROWS,
            f"No row was accepted: {self._faults()}. Check that the rows match the header, or download the file again.",
        )

    def _faults(self) -> str:
        sheet, rejected = next(iter(self._rejected.items()))
        row, reason = min(each.select("row", "reason").sort("row").row(0) for each in rejected)
        tally = ", ".join(f"{count:,} {name}" for name, count in self.reasons.most_common())
        return f"{tally}. The first is {sheet.where(row)} ({reason})"

    def _write_quarantine(self) -> tuple[Batch, ...]:
        if not self._rejected:
            return ()
        before, size = len(self._batches), 0
        finding = f"Too many rows were turned away: {self._faults()}. Keeping them takes at least {{}} bytes"
        for rows in regroup(self._quarantine(), _QUARANTINE_BATCH_ROWS):
            size += int(rows["cells"].str.len_bytes().cast(pl.Int64).sum())
            enforce(self.job.limits, "max_rejected_bytes", size, finding)
            self.write(Table.QUARANTINE, rows)
        return tuple(self._batches[before:])

    def close_empty(self, error: NoRows) -> Failure:
        return Failure(
            code=error.code,
            message=mask_cpf(error.message),
            rows=self.counts(0),
            reasons=dict(self.reasons),
            quarantine=self._write_quarantine(),
        )

    def close(self, reading: Reading) -> Content:
        if self.read != reading.accepted + self.reasons.total():
            raise AssertionError(f"Rows are unaccounted for: {self.counts(reading.accepted)}")
        kind = KINDS[reading.dataset.kind]
        if undeclared := {batch.table for batch in self._batches}.difference(kind.tables):
            raise AssertionError(f"The tables of {kind.name} do not include {min(undeclared)}")
        self._write_quarantine()
        version, read_again_on = kind.parser_version, min(self._future_days, default=None)
        return Content(
            revision_id=revision_id(self.job.sha256, version, read_again_on),
            parser_version=version,
            read_again_on=read_again_on,
            dataset=reading.dataset,
            rows=self.counts(reading.accepted),
            reasons=dict(sorted(self.reasons.items())),
            nulled=dict(sorted(self.nulled.items())),
            restored=dict(self.restored),
            fuels=reading.fuels,
            out_of_order=self._out_of_order,
            volume=reading.accepted if reading.volume is None else reading.volume,
            batches=tuple(self._batches),
        )

    def _quarantine(self) -> Iterator[pl.DataFrame]:
        for sheet, rejected in self._rejected.items():
            for rows in sheet.raw_cells(pl.concat([_REJECTED, *rejected], how="diagonal_relaxed")):
                yield rows.with_columns(sheet=pl.lit(sheet.name, pl.String))
