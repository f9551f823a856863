"""The read API's routes, faults and documentation, put together."""

from fastapi import FastAPI
from fastapi_swagger import patch_fastapi
from starlette.middleware.cors import CORSMiddleware

from anp_api.public import downloads, prices, problems, revisions, stations
from anp_api.public.reader import RELEASE, Connections, NotModified, not_modified
from anp_api.public.settings import ApiSettings
from anp_contracts.sources import ATTRIBUTION

DESCRIPTION = f"""Brazil's official fuel prices and stations. {ATTRIBUTION}

Pass a list's `next_cursor` as `cursor`, with the same filters, for its next page.
Pass an answer's `ETag` as `If-None-Match` to get 304 while nothing has changed."""


def create(database_url: str) -> FastAPI:
    settings = ApiSettings()
    api = FastAPI(
        title="anp-ingest",
        version=RELEASE,
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        exception_handlers=problems.HANDLERS | {NotModified: not_modified},
        responses=problems.RESPONSES | {304: {"description": "Nothing has changed since that ETag."}},
        generate_unique_id_function=lambda route: route.name,
        # A request's span would hold its address, and so what a person searched for and where they were.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    api.state.connections = Connections(database_url, settings)
    for routes in (stations, prices, revisions, downloads):
        api.include_router(routes.router, prefix="/v1")
    # Serves /docs from its own copy of Swagger UI, and asks no outside validator.
    patch_fastapi(api, redirect_from_root_to_docs=False, swagger_ui_parameters={"validatorUrl": None})
    if origins := settings.api_cors_origins:
        api.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_headers=["If-None-Match"], expose_headers=["ETag"]
        )
    return api
