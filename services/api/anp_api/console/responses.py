"""Pages and redirects, with the headers that every answer of the console has."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from anp_api.console.page import Facts, Form
from anp_api.console.templating import environment

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303, HEADERS)


class Templates:
    def __init__(self, trace_url: str | None) -> None:
        self._environment = environment(trace_url)

    def render(self, request: Request, template: str, facts: Facts, status: int = 200) -> Response:
        shared = {"request": request, "form": Form(), "fault": None}
        return HTMLResponse(self._environment.get_template(template).render(shared | facts), status, HEADERS)
