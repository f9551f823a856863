"""Who may see and act: signed cookies, a form's origin, a proxy's word on a name, and a limit on guessing."""

import hashlib
import math
import re
import secrets
import time
from collections import deque
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import Request
from starlette.responses import Response

from anp_api.console.settings import ConsoleSettings

ROOT = "/console"

GUESS_WINDOW_SECONDS = 60
GUESSES_PER_ADDRESS = 5
GUESSES_IN_ALL = 30


def same_text(one: str, other: str) -> bool:
    """In a time that tells nothing of either."""
    return secrets.compare_digest(*(hashlib.sha256(text.encode()).digest() for text in (one, other)))


def local_address(wanted: str) -> str:
    """`wanted` if it is a page of the console, else the overview."""
    return wanted if re.fullmatch(rf"{ROOT}(/[\w-]+)+(\?[\w%=&+.*~-]*)?", wanted, re.ASCII) else f"{ROOT}/"


def from_another_site(request: Request) -> bool:
    """Another port of this host counts as another site, which a SameSite cookie does not see."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def name_from_proxy(request: Request, settings: ConsoleSettings) -> str | None:
    """None if people type their names. Otherwise empty, unless one of the configured proxies gave one name."""
    if not settings.console_name_header:
        return None
    # `request.client` may come from X-Forwarded-For, which any local client can send.
    peer = request.scope.get("peer")
    names = request.headers.getlist(settings.console_name_header)
    if not (
        peer and len(names) == 1 and any(ip_address(peer[0]) in each for each in settings.console_proxies)
    ):
        return ""
    # Proxies send UTF-8, and the server reads every header as Latin-1.
    return " ".join(names[0].encode("latin-1").decode(errors="replace").split())


class Cookies:
    """Signed values that every replica of one installation accepts, and no other installation."""

    def __init__(self, password: str, database_url: str, hours: float) -> None:
        # The database login differs between homes, and keeps a cookie from being a test for guessed passwords.
        url = urlsplit(database_url)
        login = f"{url.username}:{url.password}{url.path}".encode()
        key = hashlib.scrypt(password.encode(), salt=login, n=2**13, r=8, p=1, dklen=36)
        self._signer = URLSafeTimedSerializer(key[:32], signer_kwargs={"digest_method": hashlib.sha256})
        # Browsers share a host's cookies between its ports, so each home needs names of its own.
        self.key_id = key[32:].hex()
        self._prefix = f"anp_{self.key_id}_"
        self.seconds = math.ceil(hours * 3600)

    def get(self, request: Request, name: str) -> Any:
        try:
            return self._signer.loads(request.cookies.get(self._prefix + name, ""), self.seconds, salt=name)
        except BadData:
            return None

    def set(self, request: Request, response: Response, name: str, value: object) -> None:
        # Behind a proxy that ends TLS, only the browser's own header says how it got here.
        secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        signed = self._signer.dumps(value, salt=name)
        response.set_cookie(
            self._prefix + name, signed, self.seconds, path=ROOT, secure=secure, httponly=True
        )

    def drop(self, response: Response, name: str) -> None:
        response.delete_cookie(self._prefix + name, path=ROOT)


class Guesses:
    """The wrong passwords that this replica has seen lately."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, str]] = deque(maxlen=GUESSES_IN_ALL)

    def record(self, address: str) -> None:
        self._recent.append((time.monotonic(), address))

    def seconds_to_wait(self, address: str) -> int:
        everyone = [when for when, _ in self._recent]
        own = [when for when, whose in self._recent if whose == address]
        free_at = [
            times[-most] + GUESS_WINDOW_SECONDS
            for times, most in ((own, GUESSES_PER_ADDRESS), (everyone, GUESSES_IN_ALL))
            if len(times) >= most
        ]
        return max(0, math.ceil(max(free_at, default=0) - time.monotonic()))
