"""Every source that the parser knows. A new one is a module here and a line in one of these lists."""

from anp_parser.layout import Document, Layout
from anp_parser.layouts import (
    boundaries,
    cnefe,
    municipalities,
    pmqc,
    price_history,
    registries,
    resellers_api,
    weekly_stations,
    weekly_summary,
)

LAYOUTS: tuple[Layout, ...] = (
    weekly_stations.WEEKLY_STATIONS,
    weekly_summary.WEEKLY_SUMMARY,
    price_history.PRICE_HISTORY,
    registries.FUEL_REGISTRY,
    registries.LPG_REGISTRY,
    pmqc.PMQC,
    cnefe.CNEFE,
)
DOCUMENTS: tuple[Document, ...] = (
    resellers_api.API_RUN,
    resellers_api.API_PAGE,
    municipalities.MUNICIPALITIES,
    boundaries.BOUNDARIES,
)
