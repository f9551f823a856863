"""Every source that the parser knows. A new one is a module here and a line in one of these lists."""

from anp_parser.layout import Document, Layout
from anp_parser.layouts.price_history import PRICE_HISTORY
from anp_parser.layouts.weekly_stations import WEEKLY_STATIONS

LAYOUTS: tuple[Layout, ...] = (
    WEEKLY_STATIONS,
    PRICE_HISTORY,
)
DOCUMENTS: tuple[Document, ...] = ()
