"""What a source must say about itself to be read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from anp_contracts.labels import label_key
from anp_contracts.messages.rows import Dataset
from anp_contracts.vocabulary import Fuel

if TYPE_CHECKING:
    from anp_parser.ledger import Ledger
    from anp_parser.sheet import Sheet


@dataclass(frozen=True)
class Reading:
    """What a layout found, once it has given its batches and its rejected rows to the ledger."""

    dataset: Dataset
    accepted: int
    fuels: tuple[Fuel, ...] = ()
    volume: float | None = None
    """What the gates compare, if not the accepted rows."""


@dataclass(frozen=True, eq=False)
class Columns:
    title: str
    headers: Mapping[str, str]
    """Every header that the source may have, and the field that it fills."""
    essential: tuple[str, ...]

    @cached_property
    def fields(self) -> dict[str, str]:
        return {label_key(header): field for header, field in self.headers.items()}


@dataclass(frozen=True, eq=False)
class Layout(Columns):
    """A table, told by its header, in a workbook, a CSV or a zipped CSV."""

    read: Callable[[Sequence["Sheet"], "Ledger"], Reading]
    sheet_names: tuple[str, ...] = ()
    """What ANP calls the sheets. Only a layout that names several may be spread over several."""
    archive_limit: str = "max_archive_bytes"
    content_limit: str = "max_content_bytes"
    row_limit: str = "max_csv_rows"
    """The fields of `Limits` that bound it as a CSV."""


@dataclass(frozen=True)
class Document:
    """A JSON source, told by its first value. `read` takes an iterator of all the file's values."""

    recognises: Callable[[Any], bool]
    read: Callable[[Iterator[Any], "Ledger"], Reading]
