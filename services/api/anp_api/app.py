"""The read API and the operator console, in one service."""

from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route, Router

from anp_api.console import app as console
from anp_api.notifier import LOOK_SECONDS, Notifier
from anp_api.public import app as public
from anp_api.public.settings import ApiSettings
from anp_runtime.listening import Address
from anp_runtime.notifications import NotifySettings
from anp_runtime.service import Service, Web
from anp_runtime.work import Context


def web(context: Context) -> Web:
    api = public.create(context.settings.database_url)
    with_console = Router(
        [
            *(Route(path, RedirectResponse("/console/")) for path in ("/", "/console")),
            Mount("/console", console.create(context)),
        ],
        redirect_slashes=False,
        default=api,
    )
    return Web(private=with_console, public=api)


def _public_address() -> Address | None:
    settings = ApiSettings()
    if settings.api_public_port is None:
        return None
    return Address(settings.api_public_host, settings.api_public_port, "ANP_API_PUBLIC_PORT")


service = Service("api", web=web, public_address=_public_address())
if (notify := NotifySettings()).notify_urls:
    service.job(every=LOOK_SECONDS)(Notifier(notify).tell)
