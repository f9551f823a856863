"""A content-addressed store in a folder or in S3, for source bytes and for row batches."""

import asyncio
import hashlib
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from obstore.store import LocalStore, ObjectStore, from_url
from pydantic import Field

from anp_contracts.errors import AnpError
from anp_runtime.disk import blob_folder
from anp_runtime.settings import Environment

BlobKind = Literal["sources", "batches"]
"""Sources are kept for good. Batches can be made again from them."""
_CLIENT_OPTIONS = (
    "allow_http",
    "allow_invalid_certificates",
    "connect_timeout",
    "timeout",
    "proxy_url",
    "proxy_ca_certificate",
    "proxy_excludes",
)
"""obstore reads these from `AWS_*` variables only when it is given no option at all."""


def blob_key(kind: BlobKind, sha256: str) -> str:
    return f"{kind}/{sha256[:2]}/{sha256}"


def checksum(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def flush(*paths: Path) -> None:
    """Force files or folders to disk."""
    for each in paths:
        descriptor = os.open(each, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class BlobSettings(Environment):
    blob_stall_seconds: float = Field(default=120, ge=0.1, le=1200)
    """The longest silence of S3. It says nothing while it receives a part of 5 MiB, so a part must fit in this."""


def _s3(url: str) -> ObjectStore:
    """obstore's own limit is 30 seconds for a whole body. Here a transfer lasts for as long as it moves."""
    stall = timedelta(seconds=BlobSettings().blob_stall_seconds)
    options: Any = {"read_timeout": stall, "timeout": timedelta(hours=6)}
    options |= {name: value for name in _CLIENT_OPTIONS if (value := os.environ.get(f"AWS_{name.upper()}"))}
    return from_url(url, client_options=options, retry_config={"retry_timeout": stall})


class Blobs:
    def __init__(self, url: str) -> None:
        if not url.startswith(("file:///", "s3://")):
            raise AnpError("ANP_BLOB_URL must be file:///absolute/folder or s3://bucket/prefix.")
        if folder := blob_folder(url):
            folder.mkdir(parents=True, exist_ok=True)  # obstore can make it too, but its error names no path.
        self.store = from_url(url) if folder else _s3(url)
        self._folder = self.store.prefix if isinstance(self.store, LocalStore) else None

    async def put(self, kind: BlobKind, content: bytes | Path, sha256: str | None = None) -> str:
        """Store durably, and return the checksum. Pass `sha256` if it is known already."""
        sha256 = sha256 or await asyncio.to_thread(checksum, content)
        key = blob_key(kind, sha256)
        await self.store.put_async(key, content, max_concurrency=2)
        if self._folder:
            # obstore renames a file into place but does not sync it, and an event is about to say that it is there.
            path = self._folder / key
            await asyncio.to_thread(flush, path, path.parent, path.parent.parent)
        return sha256

    async def get(self, kind: BlobKind, sha256: str) -> bytes:
        result = await self.store.get_async(blob_key(kind, sha256))
        return bytes(await result.bytes_async())

    @asynccontextmanager
    async def on_disk(self, kind: BlobKind, sha256: str) -> AsyncIterator[Path]:
        """A path to read the blob from, valid inside the block. Raises FileNotFoundError if there is no blob."""
        key = blob_key(kind, sha256)
        if self._folder:
            await self.store.head_async(key)
            yield self._folder / key
            return
        with tempfile.NamedTemporaryFile(prefix="anp-") as file:
            async for chunk in await self.store.get_async(key):
                file.write(chunk)
            file.flush()
            yield Path(file.name)
