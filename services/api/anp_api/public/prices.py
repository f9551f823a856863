"""Prices and ANP's summaries of them."""

from datetime import date, timedelta
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from anp_api.public import revisions, shapes, stations
from anp_api.public.cursors import Cursor, Day, StationCursor, Text
from anp_api.public.parameters import InPeriod, InPlace, Paged, PagedStations, Recent
from anp_api.public.reader import reading
from anp_contracts.errors import Refused
from anp_contracts.vocabulary import Fuel, Scope, survey_week
from anp_runtime.database import Queries

sql = Queries(__file__, "prices.sql")
router = APIRouter(tags=["Prices"])

LAST_DAY = date(9000, 1, 1)


class History(Paged, InPeriod):
    pass


class HistoryCursor(Cursor):
    collected_on: Day = LAST_DAY
    fuel: Text = ""


class Prices(Paged, InPlace, InPeriod):
    revision_id: UUID | None = Field(default=None, description="Read this revision, current or past, whole.")


class PricesCursor(HistoryCursor, StationCursor):
    revision_id: UUID | None = None


class Cheapest(PagedStations, Recent, InPlace):
    fuel: Fuel


class Summaries(Prices):
    scope: Scope | None = None
    week: Day | None = Field(default=None, description="Any day of a survey week.")


class SummariesCursor(Cursor):
    week: Day = LAST_DAY
    scope: Text = ""
    uf: Text | None = None
    place: Text = ""
    fuel: Text = ""


@router.get("/stations/{station_id}/prices", response_model=shapes.Page[shapes.Observation])
async def price_history(request: Request, station_id: UUID, asked: Annotated[History, Query()]) -> Response:
    """A station's prices, the newest first."""
    cursor = HistoryCursor.read(asked.cursor)
    async with reading(request) as read:
        key = await read.require(stations.NO_STATION, stations.sql.published_key, station_id)
        after = (cursor.collected_on, cursor.fuel)
        return await read.page(
            cursor, asked.limit, sql.history, cursor.at, key, *asked.days_and_fuels, *after
        )


@router.get("/prices", response_model=shapes.Page[shapes.Observation])
async def prices(request: Request, asked: Annotated[Prices, Query()]) -> Response:
    """Current prices, a revision at a time with the latest period first, then by CNPJ, day and fuel."""
    cursor = PricesCursor.read(asked.cursor)
    filters = (asked.revision_id, *asked.days_and_fuels, *asked.place)
    after = (cursor.revision_id, cursor.station_key, cursor.collected_on, cursor.fuel)
    async with reading(request) as read:
        await revisions.require_published(read, asked.revision_id)
        return await read.page(cursor, asked.limit, sql.prices, cursor.at, *filters, *after)


@router.get("/prices/cheapest", response_model=shapes.Page[shapes.PricedStation])
async def cheapest(request: Request, asked: Annotated[Cheapest, Query()]) -> Response:
    """The stations of a municipality, a state or the country by their latest price of a fuel, if it is recent."""
    cursor = stations.PriceCursor.read(asked.cursor)
    filters = (asked.fuel, asked.max_age_days, *asked.place)
    async with reading(request) as read:
        after = (cursor.price_milli, cursor.station_key)
        return await read.page(cursor, asked.limit, sql.cheapest, cursor.at, *filters, *after)


@router.get("/summaries", response_model=shapes.Page[shapes.Summary])
async def summaries(request: Request, asked: Annotated[Summaries, Query()]) -> Response:
    """ANP's own weekly figures, the latest week first."""
    if asked.week:
        if asked.since or asked.until:
            raise Refused("Give either week, or since and until.")
        asked.since = survey_week(asked.week)
        asked.until = asked.since + timedelta(days=6)
    cursor = SummariesCursor.read(asked.cursor)
    filters = (
        asked.revision_id,
        *asked.days_and_fuels,
        *asked.place,
        [asked.scope] if asked.scope else [*Scope],
    )
    after = (cursor.week, cursor.scope, cursor.uf or "", cursor.place, cursor.fuel)
    async with reading(request) as read:
        await revisions.require_published(read, asked.revision_id)
        return await read.page(cursor, asked.limit, sql.summaries, cursor.at, *filters, *after)
