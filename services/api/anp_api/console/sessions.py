"""Who is signed in. A session counts while its signed cookie is fresh and the database has its row."""

from dataclasses import asdict, dataclass, field
from hashlib import sha256
from secrets import token_urlsafe
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from anp_api.console.access import Cookies, name_from_proxy
from anp_api.console.settings import ConsoleSettings
from anp_runtime.database import Queries
from anp_runtime.work import Context

sql = Queries(__file__, "sessions.sql")


@dataclass(frozen=True)
class Session:
    name: str = ""
    """Empty until the person has signed in."""
    token: str = field(default_factory=token_urlsafe)
    """Every form carries it back."""


class Sessions:
    def __init__(self, context: Context, settings: ConsoleSettings, cookies: Cookies) -> None:
        self._context, self._settings, self._cookies = context, settings, cookies

    async def _ask(self, query: str, session: Session, *values: object) -> Any:
        async with self._context.pool.acquire(timeout=10) as db:
            return await db.fetchval(query, sha256(session.token.encode()).digest(), *values, timeout=10)

    async def of(self, request: Request) -> Session:
        """The visitor's session, which has no name unless they are signed in."""
        signed = self._cookies.get(request, "session") if self._settings.console_password else None
        if not (session := Session(**signed or {})).name:
            return session
        is_theirs = name_from_proxy(request, self._settings) in (None, session.name)
        return session if is_theirs and await self._ask(sql.is_open, session) else Session()

    def remember(self, request: Request, response: Response, session: Session) -> None:
        self._cookies.set(request, response, "session", asdict(session))

    async def start(self, name: str) -> Session:
        await self._ask(sql.start, session := Session(name), self._cookies.key_id, self._cookies.seconds)
        return session

    async def end(self, response: Response, session: Session) -> None:
        await self._ask(sql.end, session)
        self._cookies.drop(response, "session")

    async def keep_unsent(self, session: Session, address: str, form: str) -> None:
        """Keep a form that was not acted on, for the next visit to its page. A cookie is too small for one."""
        await self._ask(sql.keep_unsent, session, address, form)

    async def take_unsent(self, session: Session, address: str) -> str:
        return await self._ask(sql.take_unsent, session, address) or ""
