"""Signing in and out."""

from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from anp_api.console.access import ROOT, Guesses, local_address, name_from_proxy, same_text
from anp_api.console.forms import decoded, encoded, form_of, here
from anp_api.console.page import Form
from anp_api.console.responses import Templates, redirect
from anp_api.console.sessions import Session, Sessions
from anp_api.console.settings import ConsoleSettings

SIGN_IN = f"{ROOT}/sign-in"
LONGEST_NAME = 80


def _leading_to(address: str) -> str:
    return f"{SIGN_IN}?{urlencode({'next': address})}"


class Entrance:
    def __init__(self, settings: ConsoleSettings, sessions: Sessions, templates: Templates) -> None:
        self._settings, self._sessions, self._templates = settings, sessions, templates
        self._guesses = Guesses()

    def _page(
        self, request: Request, session: Session, onward: str, form: Form, status: int, fault: str = ""
    ) -> Response:
        proven = name_from_proxy(request, self._settings)
        if not self._settings.console_password:
            return self._templates.render(request, "sign_in.html", {"closed": "password"}, 503)
        if proven == "":
            return self._templates.render(request, "sign_in.html", {"closed": "proxy"}, 403)
        facts = {"closed": None, "session": session, "proven": proven, "form": form, "fault": fault}
        response = self._templates.render(
            request, "sign_in.html", facts | {"target": _leading_to(onward)}, status
        )
        self._sessions.remember(request, response, session)
        return response

    def turn_away(self, request: Request, session: Session, form: Form) -> Response:
        """The answer to a visitor who is not signed in. What they posted travels on in the sign-in form."""
        if request.method != "POST":
            return redirect(_leading_to(here(request)))
        return self._page(request, session, here(request), Form(unsent=encoded(form)), 403)

    def _refusal(self, request: Request, session: Session, form: Form, name: str) -> tuple[int, str] | None:
        address, password = request.client.host if request.client else "", self._settings.console_password
        if not (password and same_text(form.get("token", ""), session.token)):
            return 403, "This page was out of date. Allow cookies, and sign in again."
        if wait := self._guesses.seconds_to_wait(address):
            return 429, f"Too many wrong passwords. Try again in {wait} s."
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            return 422, f"Give your name, as plain text of at most {LONGEST_NAME} characters."
        # A password that is copied from a terminal often brings a space along.
        if not same_text(form.get("password", "").strip(), password):
            self._guesses.record(address)
            return 403, "That password is wrong."
        return None

    async def sign_in(self, request: Request) -> Response:
        session, form = await self._sessions.of(request), await form_of(request)
        response = redirect(onward := local_address(request.query_params.get("next", "")))
        if not session.name:
            if request.method != "POST":
                return self._page(request, session, onward, form, 200)
            proven = name_from_proxy(request, self._settings)
            name = " ".join(form.get("name", "").split()) if proven is None else proven
            if refusal := self._refusal(request, session, form, name):
                return self._page(request, session, onward, form, *refusal)
            self._sessions.remember(request, response, session := await self._sessions.start(name))
        if unsent := decoded(form.get("unsent", "")):
            await self._sessions.keep_unsent(session, onward, encoded(unsent))
        return response

    async def sign_out(self, request: Request) -> Response:
        response = redirect(SIGN_IN)
        if (session := await self._sessions.of(request)).name:
            if not same_text((await form_of(request)).get("token", ""), session.token):
                raise HTTPException(403, "You are still signed in: that page was out of date. Load it again.")
            await self._sessions.end(response, session)
        return response
