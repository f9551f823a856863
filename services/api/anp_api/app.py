"""The read API and the operator console, in one service."""

from starlette.applications import Starlette
from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from anp_api.console import app as console
from anp_runtime.service import Service
from anp_runtime.work import Context


def web(context: Context) -> ASGIApp:
    return Starlette(
        routes=[Route("/", RedirectResponse("/console/")), Mount("/console", console.create(context))]
    )


service = Service("api", web=web)
