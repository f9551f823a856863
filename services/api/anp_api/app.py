"""The read API and the operator console, in one service."""

from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route, Router
from starlette.types import ASGIApp

from anp_api.console import app as console
from anp_api.public import app as public
from anp_runtime.service import Service
from anp_runtime.work import Context


def web(context: Context) -> ASGIApp:
    return Router(
        [
            *(Route(path, RedirectResponse("/console/")) for path in ("/", "/console")),
            Mount("/console", console.create(context)),
        ],
        redirect_slashes=False,
        default=public.create(context.settings.database_url),
    )


service = Service("api", web=web)
