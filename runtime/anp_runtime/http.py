"""The one way out to the network. Every request is allowlisted, and bounded in bytes and time.

async with Client(HttpSettings()) as client:
    async for attempt in client.attempts():
        with attempt:
            body = await client.read(url, within="https://host/folder", limit=2**20)

A lasting fault raises `BadFile`, and one that may pass raises `Unavailable`.
"""

import asyncio
import ssl
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, aclosing, suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Self
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpcore
import httpx
import stamina

from anp_contracts.errors import AnpError, BadFile
from anp_contracts.messages.base import now
from anp_contracts.sources import HOSTS
from anp_contracts.vocabulary import ErrorCode
from anp_runtime.http_guard import GuardedTransport, HttpSettings, PublicOnly, is_within, origin

MAX_REDIRECTS = 5
LONGEST_BACKOFF = 120
"""Seconds. A server that asks for more gets no further attempt from `attempts`."""
OFFLINE = "This installation is offline, so it contacts no source. Start it without --offline or ANP_OFFLINE."
_HEADERS = {"accept": "*/*", "accept-encoding": "identity"}
_BROKEN = (httpx.TransportError, httpcore.NetworkError, httpcore.ProtocolError, ssl.SSLError, zlib.error)

Sink = Callable[[bytes], object]


class Unavailable(AnpError):
    """A request failed in a way that may pass."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Client:
    def __init__(
        self,
        settings: HttpSettings,
        before_request: Callable[[str], Awaitable[object]] | None = None,
        network: PublicOnly | None = None,
    ) -> None:
        """`before_request` is given the host before every request that is sent: for a pace or a budget."""
        self.settings = settings
        self._before_request = before_request
        self._network = network or PublicOnly()
        self._open = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self._open.aclose()

    def attempts(self) -> AsyncIterator[stamina.Attempt]:
        """Repeats a block that raises `Unavailable`, with back-off, or after the wait that the server named."""

        def wait(error: BaseException) -> bool | float:
            if not isinstance(error, Unavailable):
                return False
            if error.retry_after:
                return error.retry_after <= LONGEST_BACKOFF and float(error.retry_after)
            return True

        first = self.settings.backoff_seconds
        return aiter(
            stamina.retry_context(
                wait, self.settings.http_attempts, None, first, LONGEST_BACKOFF, first / 2, name="http"
            )
        )

    async def read(self, url: str, *, within: str, limit: int, redirects: bool = True) -> bytes:
        body = bytearray()
        await self.get(url, body.extend, within=within, limit=limit, redirects=redirects)
        return bytes(body)

    async def get(
        self,
        url: str,
        sink: Sink,
        *,
        within: str,
        limit: int,
        redirects: bool = True,
        conditions: Mapping[str, str] | None = None,
    ) -> httpx.Response:
        """One attempt. The answer is 200, and `sink` has had its body, or else 304 to the `conditions`."""
        try:
            async with asyncio.timeout(self.settings.download_seconds):
                at = url
                for _ in range(MAX_REDIRECTS + 1):
                    async with aclosing(await self._send(at, within, conditions or {})) as response:
                        if response.has_redirect_location:
                            if not redirects:
                                raise BadFile(ErrorCode.ADDRESS_REFUSED, f"{at} redirects, which it may not.")
                            at = self._redirected(response)
                            continue
                        if response.status_code == 200:
                            await _drain(url, response, sink, limit)
                        elif not (response.status_code == 304 and conditions):
                            raise _fault(url, response)
                        return response
        except TimeoutError:
            raise Unavailable(f"{url} took over {self.settings.download_seconds:g} s in all.") from None
        except (httpx.TimeoutException, httpcore.TimeoutException):
            raise Unavailable(f"{url} sent nothing for {self.settings.stall_seconds:g} s.") from None
        except httpx.InvalidURL:
            raise BadFile(ErrorCode.ADDRESS_REFUSED, f"{url} leads to no valid address.") from None
        except _BROKEN as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise BadFile(
                    ErrorCode.DOWNLOAD_FAILED,
                    f"{url}: {error}. A mirror or trusted origin needs its CA in ANP_TRUSTED_CA.",
                ) from None
            raise Unavailable(f"{url}: {str(error) or 'the connection broke'}.") from None
        raise BadFile(ErrorCode.DOWNLOAD_FAILED, f"{url} redirects more than {MAX_REDIRECTS} times.")

    async def _send(self, text: str, within: str, conditions: Mapping[str, str]) -> httpx.Response:
        settings = self.settings
        if settings.offline:
            raise BadFile(ErrorCode.ADDRESS_REFUSED, OFFLINE)
        if not is_within(text, within):
            raise BadFile(ErrorCode.ADDRESS_REFUSED, f"{text!r:.300} is not an address under {within}.")
        url = httpx.URL(text)
        if self._before_request:
            await self._before_request(url.host)
        if settings.mirror and (url.host in HOSTS or origin(url) not in settings.trusted_origins):
            url = httpx.URL(f"{settings.mirror}/{url.host}{url.raw_path.decode()}")
        if settings.trusts(url):
            transport = self._trusted
        elif getproxies_environment().get("https") and not proxy_bypass_environment(url.host):
            transport = self._proxied
        else:
            transport = self._direct
        timeout = httpx.Timeout(settings.stall_seconds).as_dict()
        headers = {"user-agent": settings.user_agent, **_HEADERS, **conditions}
        request = httpx.Request("GET", url, headers=headers, extensions={"timeout": timeout})
        response = await transport.handle_async_request(request)
        response.request = request
        return response

    def _redirected(self, response: httpx.Response) -> str:
        """Where a redirect leads, as the source's own address even if the mirror named its copy."""
        target, mirror = str(response.url.join(response.headers["location"])), self.settings.mirror
        return target.replace(f"{mirror}/", "https://", 1) if target.startswith(f"{mirror}/") else target

    def _closed_later(self, transport: httpx.AsyncBaseTransport) -> httpx.AsyncBaseTransport:
        self._open.push_async_callback(transport.aclose)
        return transport

    @cached_property
    def _trusted(self) -> httpx.AsyncBaseTransport:
        ca = self.settings.trusted_ca
        return self._closed_later(
            httpx.AsyncHTTPTransport(ssl.create_default_context(cafile=ca) if ca else True)
        )

    @cached_property
    def _proxied(self) -> httpx.AsyncBaseTransport:
        """The proxy resolves names, so it is the one to keep private addresses out."""
        proxy = getproxies_environment()["https"]
        url = proxy if "://" in proxy else f"http://{proxy}"
        if not url.lower().startswith(("http://", "https://")):
            raise BadFile(ErrorCode.DOWNLOAD_FAILED, "HTTPS_PROXY must begin with http:// or https://.")
        return self._closed_later(httpx.AsyncHTTPTransport(_public_tls(), proxy=url))

    @cached_property
    def _direct(self) -> httpx.AsyncBaseTransport:
        return self._closed_later(GuardedTransport(_public_tls(), self._network))


def _public_tls() -> ssl.SSLContext:
    context = httpx.create_ssl_context()
    # gov.br resets a handshake that offers OpenSSL 3.5's post-quantum key share.
    context.set_ecdh_curve("prime256v1")
    return context


async def _drain(url: str, response: httpx.Response, sink: Sink, limit: int) -> None:
    """httpx would inflate a chunk whole, so this counts the bytes both as sent and as inflated."""
    too_large = BadFile(ErrorCode.LIMIT_EXCEEDED, f"{url} is larger than the limit of {limit:,} bytes.")
    if int(response.headers.get("content-length", 0)) > limit:
        raise too_large
    encoding = response.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip"):
        raise BadFile(ErrorCode.DOWNLOAD_FAILED, f"{url} came in the encoding {encoding!r:.40}, unasked.")
    # Some servers compress whatever the request says.
    gzip = zlib.decompressobj(wbits=31) if encoding == "gzip" else None
    size = 0
    async for raw in response.aiter_raw():
        while piece := gzip.decompress(raw, 2**16) if gzip else raw:
            size += len(piece)
            if size > limit:
                raise too_large
            sink(piece)
            raw = gzip.unconsumed_tail if gzip and not gzip.eof else b""
        if response.num_bytes_downloaded > limit:
            raise too_large
        if gzip and gzip.unused_data:
            raise BadFile(ErrorCode.DOWNLOAD_FAILED, f"{url} has more bytes after its compressed body.")
    if gzip and not gzip.eof:
        raise Unavailable(f"{url} was cut off.")


def _fault(url: str, response: httpx.Response) -> AnpError:
    status = response.status_code
    text = f"{url} answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip() + "."
    if status in (408, 425, 429) or status >= 500:
        return Unavailable(text, _retry_after(response.headers.get("retry-after", "")))
    if status == 403:
        text += " Some networks are blocked: set HTTPS_PROXY, or download the file and use `anp import`."
    return BadFile(ErrorCode.DOWNLOAD_FAILED, text)


def _retry_after(text: str) -> float | None:
    if text.isdecimal():
        return float(text)
    with suppress(ValueError, TypeError, OverflowError):
        return max(0, (parsedate_to_datetime(text) - now()).total_seconds())
    return None
