"""Where a request may go: to allowed URLs, at public addresses, or to origins that the operator trusts."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from importlib.metadata import version
from ipaddress import IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import Any

import httpcore
import httpx
from pydantic import Field, FilePath, field_validator

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import ErrorCode
from anp_runtime.settings import Environment

Resolve = Callable[[str], Awaitable[list[str]]]


class HttpSettings(Environment):
    offline: bool = False
    mirror: str | None = None
    """`https://HOST/PATH` is requested as `MIRROR/HOST/PATH`. The mirror is a trusted origin."""
    trusted_origins: tuple[str, ...] = ()
    """Each may have a private address, and is reached without the proxy."""
    trusted_ca: FilePath | None = None
    """Signs the certificates of the trusted origins, and of no other host."""
    user_agent: str = f"anp-ingest/{version('anp-ingest')}"
    pace_seconds: float = Field(default=1, ge=0)
    stall_seconds: float = Field(default=30, gt=0)
    # RabbitMQ takes a message back after 30 minutes.
    download_seconds: float = Field(default=1200, gt=0, le=1200)
    http_attempts: int = Field(default=4, ge=1)
    backoff_seconds: float = Field(default=2, ge=0)

    @field_validator("mirror")
    @classmethod
    def _check_mirror(cls, text: str | None) -> str | None:
        return text and str(_https(text)).rstrip("/")

    @field_validator("user_agent")
    @classmethod
    def _check_user_agent(cls, text: str) -> str:
        if not (text.isascii() and text.isprintable() and text.strip()):
            raise ValueError("write it on one line, in ASCII characters")
        return text.strip()

    @field_validator("trusted_origins")
    @classmethod
    def _check_origins(cls, texts: tuple[str, ...]) -> tuple[str, ...]:
        urls = [_https(text) for text in texts]
        if any(url.path != "/" or "*" in url.host for url in urls):
            raise ValueError("an origin is https://HOST or https://HOST:PORT, with no path or wildcard")
        return tuple(map(origin, urls))

    @field_validator("trusted_ca")
    @classmethod
    def _check_ca(cls, path: Path | None) -> Path | None:
        if path:
            try:
                ssl.create_default_context(cafile=path)
            except OSError as error:
                raise ValueError(f"cannot read a PEM certificate from {path}: {error}") from None
        return path

    def trusts(self, url: httpx.URL) -> bool:
        return origin(url) in (*self.trusted_origins, self.mirror and origin(httpx.URL(self.mirror)))


def _https(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL as error:
        raise ValueError(str(error)) from None
    if url.scheme != "https" or not url.host or url.userinfo:
        raise ValueError("an address must begin with https://HOST, with no user or password")
    return url


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.host}:{url.port or 443}"


def is_within(text: str, allowed: str) -> bool:
    """Whether a URL is the allowed one or lies under it. The query is free."""
    try:
        url, root = _https(text), _https(allowed)
    except ValueError:
        return False
    # `path` is decoded, so this also sees the dots and slashes that only the server would resolve.
    parts = url.path.replace("\\", "/").split("/")
    if any(part.partition(";")[0] == ".." or "%" in part or not part.isprintable() for part in parts):
        return False
    return origin(url) == origin(root) and f"{url.path}/".startswith(f"{root.path.rstrip('/')}/")


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        # Outside 2000::/3 lie the mapped and NAT64 forms. 6to4 wraps an IPv4 address too.
        return address.is_global and address in ip_network("2000::/3") and not address.sixtofour
    return address.is_global and not address.is_multicast and address not in ip_network("192.0.0.0/24")


async def system_resolver(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


class PublicOnly(httpcore.AsyncNetworkBackend):
    """Connects to the very address that it checked. TLS still sees the host's name."""

    def __init__(
        self, resolve: Resolve = system_resolver, network: httpcore.AsyncNetworkBackend | None = None
    ) -> None:
        self._resolve = resolve
        self._network: Any = network or httpcore.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        try:
            addresses = await asyncio.wait_for(self._resolve(host), timeout)
        except OSError as error:
            raise httpcore.ConnectError(f"cannot look up {host}: {error}") from None
        if private := [address for address in addresses if not is_public(address)]:
            raise BadFile(
                ErrorCode.ADDRESS_REFUSED,
                f"{host} resolves to {private[0]}, which is not a public address. "
                "If that is meant, add its origin to ANP_TRUSTED_ORIGINS.",
            )
        failure: Exception = httpcore.ConnectError(f"{host} has no address")
        for address in addresses:
            try:
                stream: httpcore.AsyncNetworkStream = await self._network.connect_tcp(address, port, timeout)
            except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
                failure = error
            else:
                return stream
        raise failure


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._response.aiter_stream()

    async def aclose(self) -> None:
        await self._response.aclose()


class GuardedTransport(httpx.AsyncBaseTransport):
    """Connects only through the guard, for which httpx's own transport has no argument. Its errors are httpcore's."""

    def __init__(self, tls: ssl.SSLContext, guard: PublicOnly) -> None:
        self._connections = httpcore.AsyncConnectionPool(tls, keepalive_expiry=5, network_backend=guard)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        response = await self._connections.handle_async_request(
            httpcore.Request(
                request.method,
                httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path),
                headers=request.headers.raw,
                content=request.stream,
                extensions=request.extensions,
            )
        )
        return httpx.Response(response.status, headers=response.headers, stream=_Body(response))

    async def aclose(self) -> None:
        await self._connections.aclose()
