"""A request's way through the console: sign-in, the form's checks, the command, the page."""

from dataclasses import asdict
from textwrap import shorten
from urllib.parse import parse_qsl, urlencode

import asyncpg
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from anp_api.console.access import (
    ROOT,
    Cookies,
    Guesses,
    Session,
    from_another_site,
    local_address,
    same_text,
)
from anp_api.console.page import Download, Facts, Form, Page, Visit
from anp_api.console.settings import ConsoleSettings
from anp_api.console.templating import environment
from anp_contracts.errors import AnpError, Refused
from anp_runtime import decisions
from anp_runtime.database import CONNECTION_ERRORS, Queries, connect
from anp_runtime.operator import ask
from anp_runtime.topology import BROKER_ERRORS
from anp_runtime.work import Context

sql = Queries(__file__)

LARGEST_FORM = 64 * 1024
LONGEST_NAME = 80
ANSWER_SECONDS = 15
CUT_OFF = "The database or the broker went away. See under Activity whether the command was carried out."
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _redirect(address: str) -> Response:
    return RedirectResponse(address, 303, HEADERS)


def _here(request: Request) -> str:
    return request.url.path + (f"?{request.url.query}" if request.url.query else "")


def _mistakes(error: ValidationError) -> str:
    def said(field: object, kind: str, given: object, message: str) -> str:
        label = str(field).replace("_", " ")
        return (
            f"Give the {label}." if kind == "missing" or given == "" else f"{label.capitalize()}: {message}."
        )

    return " ".join(said(e["loc"][0], e["type"], e["input"], e["msg"]) for e in error.errors())


def _without_nul(fields: list[tuple[str, str]]) -> list[tuple[str, str]]:
    if any("\x00" in value for _, value in fields):
        raise HTTPException(400, "The request holds a NUL character. Type the text again.")
    return fields


def _query(request: Request) -> Form:
    query = Form([(k, v.strip()) for k, v in _without_nul(request.query_params.multi_items()) if v.strip()])
    for name in query:
        if len(query.getlist(name)) > 1:
            raise HTTPException(400, f"The address is not valid. This page takes one value for `{name}`.")
    return query


async def _checked_form(request: Request, session: Session) -> Form:
    if from_another_site(request):
        raise HTTPException(403, "This form was sent from another site, so nothing was done.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > LARGEST_FORM:
            raise HTTPException(413, "The form is too long, so nothing was done. Go back and shorten it.")
    form = Form(_without_nul(parse_qsl(body.decode(errors="replace"), keep_blank_values=True)))
    if not same_text(form.get("token", ""), session.token):
        raise HTTPException(
            403, "This form is out of date, so nothing was done. Allow cookies, and load its page again."
        )
    return form


class Console:
    def __init__(self, context: Context, settings: ConsoleSettings) -> None:
        self._context = context
        self._password = settings.console_password
        self._cookies = Cookies(self._password, context.settings.database_url, settings.console_session_hours)
        self._guesses = Guesses()
        self._templates = environment(settings.trace_url)

    def _session(self, request: Request) -> Session:
        signed = self._cookies.get(request, "session") if self._password else None
        return Session(**signed or {})

    def _render(self, request: Request, template: str, facts: Facts, status: int = 200) -> Response:
        shared = {"request": request, "session": self._session(request), "form": Form(), "fault": None}
        return HTMLResponse(self._templates.get_template(template).render(shared | facts), status, HEADERS)

    async def sign_in(self, request: Request) -> Response:
        session, form, status, fault = self._session(request), Form(), 200, None
        onward = local_address(request.query_params.get("next", ""))
        if not self._password:
            return self._render(request, "sign_in.html", {"closed": True}, 503)
        if session.name:
            return _redirect(onward)
        if request.method == "POST":
            form = await _checked_form(request, session)
            name = " ".join(form.get("name", "").split())
            address = request.client.host if request.client else ""
            if wait := self._guesses.seconds_to_wait(address):
                status, fault = 429, f"Too many wrong passwords. Try again in {wait} s."
            elif not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
                status, fault = 422, f"Give your name, as plain text of at most {LONGEST_NAME} characters."
            # A password that is copied from a terminal often brings a space along.
            elif not same_text(form.get("password", "").strip(), self._password):
                self._guesses.record(address)
                status, fault = 403, "That password is wrong."
            else:
                response = _redirect(onward)
                self._cookies.set(request, response, "session", asdict(Session(name)))
                return response
        facts = {"closed": False, "session": session, "form": form, "fault": fault}
        response = self._render(request, "sign_in.html", facts, status)
        self._cookies.set(request, response, "session", asdict(session))
        return response

    async def sign_out(self, request: Request) -> Response:
        response = _redirect(f"{ROOT}/sign-in")
        if (session := self._session(request)).name:
            await _checked_form(request, session)
            self._cookies.drop(response, "session")
        return response

    async def serve(self, page: Page | Download, request: Request) -> Response:
        session = self._session(request)
        if not session.name:
            return _redirect(f"{ROOT}/sign-in?{urlencode({'next': _here(request)})}")
        form = await _checked_form(request, session) if request.method == "POST" else Form()
        visit, status, fault = Visit(session.name, request.path_params, _query(request), form), 200, None
        if isinstance(page, Download):
            response = await page.respond(self._context, visit)
            response.headers.update(HEADERS)
            return response
        if request.method == "POST":
            try:
                answer = await self._act(page, visit)
            except ValidationError as error:
                status, fault = 422, _mistakes(error)
            except AnpError as error:
                status, fault = 409 if isinstance(error, Refused) else 503, str(error)
            else:
                response = _redirect(_here(request))
                self._cookies.set(request, response, "answer", shorten(answer, 600, placeholder=" …"))
                return response
        try:
            facts = await self._read(page, visit)
        except ValidationError as error:
            raise HTTPException(400, f"The address is not valid. {_mistakes(error)}") from None
        facts |= {"form": form, "fault": fault, "answer": self._cookies.get(request, "answer")}
        response = self._render(request, page.template, facts, status)
        if facts["answer"]:
            self._cookies.drop(response, "answer")
        return response

    async def _read(self, page: Page, visit: Visit) -> Facts:
        pool = self._context.pool
        async with pool.acquire(timeout=10) as db, db.transaction(isolation="repeatable_read", readonly=True):
            await db.execute(sql.limit_the_page)
            shared = {"waiting": await db.fetchrow(sql.waiting), "seen": await decisions.newest(db)}
            return shared | await page.read(db, visit)

    async def _act(self, page: Page, visit: Visit) -> str:
        if not (action := page.actions.get(visit.form.get("action", ""))):
            raise HTTPException(400, "This page has no such action. Load it again.")
        commands, settings = action(visit), self._context.settings
        answers, faults = [], []
        # The wait for a service that is down must not hold a connection that pages and probes need.
        db = await connect(settings.database_url)
        try:
            await db.execute(sql.be_the_operator)
            for command in commands:
                try:
                    answers.append(await ask(db, settings.broker_url, command, ANSWER_SECONDS))
                except AnpError as error:
                    faults.append(error)
                except (*BROKER_ERRORS, *CONNECTION_ERRORS):
                    faults.append(AnpError(CUT_OFF))
        finally:
            await db.close()
        if faults:
            kind = Refused if all(isinstance(each, Refused) for each in faults) else AnpError
            raise kind(" ".join([*answers, *map(str, faults)]))
        return " ".join(answers)

    async def explain(self, request: Request, error: Exception) -> Response:
        """The page for any fault. The server logs those that were not raised on purpose."""
        if isinstance(error, HTTPException):
            status, text = error.status_code, error.detail
        elif isinstance(error, asyncpg.QueryCanceledError):
            status, text = 503, "The database took too long over this page. Try again in a moment."
        elif isinstance(error, CONNECTION_ERRORS):
            status, text = 503, "The database does not answer. See `anp status`, then try again."
        else:
            status, text = 500, "The console failed on this page. The API's log has the cause."
        return self._render(request, "error.html", {"status": status, "text": text}, status)
