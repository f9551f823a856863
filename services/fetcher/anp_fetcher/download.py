"""One file, from its address through a temporary file to the blob store."""

import asyncio
import hashlib
import re
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

import httpx

from anp_contracts.errors import BadFile
from anp_contracts.sources import CNEFE
from anp_contracts.vocabulary import ErrorCode
from anp_fetcher.archive import Served
from anp_fetcher.settings import FetcherSettings
from anp_fetcher.turns import Pace
from anp_runtime.blobs import Blobs
from anp_runtime.http import Client, Unavailable

_CONDITIONS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<")


class _Spool:
    """Takes a body as it arrives. Its first bytes say what it is, whatever its address and headers claim."""

    def __init__(self, file: IO[bytes], url: str, settings: FetcherSettings, cnefe: bool) -> None:
        self._file, self._url, self._settings, self._cnefe = file, url, settings, cnefe
        self.digest = hashlib.sha256()
        self.size = 0
        self.head = b""

    @property
    def _setting(self) -> str:
        if self._cnefe:
            return "max_cnefe_bytes"
        return "max_archive_bytes" if self.head.startswith(b"PK\x03\x04") else "max_content_bytes"

    @property
    def limit(self) -> int:
        return int(getattr(self._settings, self._setting))

    def too_large(self) -> BadFile:
        return BadFile(
            ErrorCode.LIMIT_EXCEEDED,
            f"{self._url} has over {self.limit:,} bytes. If it is genuine, raise ANP_{self._setting.upper()}.",
        )

    def write(self, chunk: bytes) -> None:
        self.head += chunk[: 1024 - len(self.head)]
        self.size += len(chunk)
        if self.size > self.limit:
            raise self.too_large()
        self.digest.update(chunk)
        self._file.write(chunk)


def _conditions(response: httpx.Response) -> dict[str, str]:
    found = {condition: response.headers.get(name, "") for name, condition in _CONDITIONS.items()}
    return {name: value for name, value in found.items() if re.fullmatch(r"[ -~]{1,500}", value)}


async def download(
    url: str, before: Served | None, settings: FetcherSettings, pace: Pace, blobs: Blobs
) -> Served:
    async def once(client: Client, last_chance: bool) -> Served:
        with NamedTemporaryFile(prefix="anp-") as file:
            spool = _Spool(file, url, settings, pace.entry == CNEFE)
            conditions = before.conditions if before else None
            try:
                response = await client.get(
                    url, spool.write, within=pace.entry.url, limit=spool.limit, conditions=conditions
                )
            except BadFile as error:
                raise spool.too_large() if error.code is ErrorCode.LIMIT_EXCEEDED else error from None
            if before and response.status_code == 304:
                return before
            if not {"content-length", "transfer-encoding"} & response.headers.keys():
                raise Unavailable(f"{url} came with no length, so it may have been cut off.")
            # gov.br sometimes answers with a page. If it keeps to that, the parser says what the page is.
            is_data = spool.size > 0 and not _WEB_PAGE.match(spool.head)
            if not is_data and not last_chance:
                raise Unavailable(f"{url} served no data file.")
            sha256 = spool.digest.hexdigest()
            if not before or before.sha256 != sha256:
                file.flush()
                await blobs.put("sources", Path(file.name), sha256)
            return Served(sha256, spool.size, _conditions(response) if is_data else None)

    try:
        async with Client(settings, pace.wait) as client, asyncio.timeout(settings.download_seconds):
            async for attempt in client.attempts():
                with attempt:
                    async with pace.heeding():
                        served = await once(client, attempt.num == settings.http_attempts)
    except TimeoutError:
        raise Unavailable(f"{url} took over {settings.download_seconds:g} s, with its retries.") from None
    return served
