"""Finding a table's header among its first rows, and the layout that it belongs to."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from anp_contracts.errors import BadFile
from anp_contracts.labels import label_key
from anp_contracts.vocabulary import ErrorCode
from anp_parser.layout import Columns, Layout
from anp_parser.lines import CELL, cells_of

HEAD_ROWS = 200
SEPARATORS = ";,\t|"
_ENOUGH_NAMES = 3
_WIDEST = 2000

C = TypeVar("C", bound=Columns, covariant=True)


@dataclass(frozen=True)
class Header(Generic[C]):
    layout: C
    row: int
    cells: Sequence[str]
    titles: Sequence[str] = ()
    """The lines above it."""
    usual_width: int = 0
    """How many cells most rows below it have: some programs end each row, but not the header, with a separator."""

    def positions(self, where: str) -> dict[str, int]:
        """The column of each field. `where` names the header's row for an error."""
        layout = self.layout
        found: dict[str, int] = {}
        for position, cell in enumerate(self.cells):
            if not cell.strip():
                continue
            field = layout.fields.get(label_key(cell))
            place = f"Column {position + 1} of the header ({where})"
            if field is None:
                raise BadFile(
                    ErrorCode.UNKNOWN_HEADER,
                    f"{place} is {cell.strip()[:80]!r}, which is no column of a {layout.title}. Remove the "
                    f"column or give it its name back. The known ones are: {', '.join(layout.headers)}.",
                )
            if field in found:
                raise BadFile(
                    ErrorCode.REPEATED_HEADER,
                    f"{place} is {cell.strip()[:80]!r}, as column {found[field] + 1} is. Remove one of them.",
                )
            found[field] = position
        self.require(found, layout.essential, where)
        return found

    def require(self, found: Collection[str], fields: Iterable[str], where: str) -> None:
        names = {field: header for header, field in reversed(list(self.layout.headers.items()))}
        if missing := [names[field] for field in fields if field not in found]:
            raise BadFile(
                ErrorCode.MISSING_COLUMN,
                f"The header ({where}) lacks {', '.join(missing)}, which a {self.layout.title} must have. "
                "Import the file with all its columns.",
            )


def find_header(head: Sequence[str], layouts: Sequence[Layout]) -> Header[Layout] | None:
    """The line of `head` with the most known names, unless an earlier one has half of its layout's."""
    best, most = None, _ENOUGH_NAMES - 1
    for index, line in enumerate(head):
        cells = cells_of(line)
        if len(cells) > _WIDEST:
            continue
        keys = {label_key(cell) for cell in cells if len(cell) < 200}
        for layout in layouts:
            if (known := len(keys & layout.fields.keys())) > most:
                best, most = (index, layout), known
        if best and most * 2 >= len(best[1].fields):
            break
    if best is None:
        return None
    index, layout = best
    widths = Counter(line.count(CELL) + 1 for line in head[index:] if line)
    usual = min(widths.most_common(1)[0][0], _WIDEST)
    return Header(layout, index + 1, cells_of(head[index]), head[:index], usual)


def split_at_commas(where: str) -> BadFile:
    return BadFile(
        ErrorCode.DAMAGED_BY_SPREADSHEET,
        f"The whole header is in one cell ({where}): a spreadsheet opened the CSV with the wrong separator "
        "and split its lines into cells at their commas. Import the original CSV, or open it with its own "
        "separator (`;` in ANP's files) and save it again.",
    )
