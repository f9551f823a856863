"""Finds a source's links: in the catalogue, on its listing, or in a folder's index."""

import asyncio
from collections.abc import Sequence

from anp_contracts.errors import AnpError
from anp_contracts.places import UF_CODES
from anp_contracts.sources import ENDPOINTS, Entry, ResellersQuery
from anp_contracts.vocabulary import Kind
from anp_discovery.listings import Link, read_index, read_listing
from anp_runtime.http import Client, Unavailable
from anp_runtime.http_guard import HttpSettings

PAGE_BYTES = 5 * 2**20
PAGE_SECONDS = 180
"""For one page with its retries. The lock is held meanwhile."""


def paced_client(settings: HttpSettings) -> Client:
    """Discovery sends one request at a time, so a pause before each is a pace."""
    return Client(settings, lambda _host: asyncio.sleep(settings.pace_seconds))


async def _links_at(client: Client, url: str, entry: Entry) -> list[Link]:
    try:
        async with asyncio.timeout(PAGE_SECONDS):
            async for attempt in client.attempts():
                with attempt:
                    page = await client.read(url, within=url, limit=PAGE_BYTES)
                    links = (
                        read_listing(entry.name, page)
                        if entry.listing
                        else read_index(page, url, entry.kinds[0])
                    )
                    if not links:
                        raise Unavailable(
                            f"{url} links no data file. It may be an error page, or its layout may have changed: "
                            "open it, and use `anp import` for what it has."
                        )
    except TimeoutError:
        raise Unavailable(f"{url} took over {PAGE_SECONDS} s, with its retries.") from None
    return links


async def links_of(client: Client, entry: Entry) -> list[Link]:
    if entry.listing:
        return await _links_at(client, entry.listing, entry)
    if entry.kinds == (Kind.RESELLERS_API,):
        queries = (ResellersQuery(endpoint=endpoint, uf=uf) for endpoint in ENDPOINTS for uf in UF_CODES)
        return [Link(query.url(), Kind.RESELLERS_API) for query in queries]
    return [Link(entry.url, entry.kinds[0])]


async def expand(client: Client, entry: Entry, kind: Kind, urls: Sequence[str]) -> list[Link]:
    """The links that addresses stand for. One that ends in `/` or `_` is looked up in its folder's index."""
    indexes: dict[str, list[Link]] = {}
    links = []
    for url in urls:
        if not url.endswith(("/", "_")):
            links.append(Link(url, kind))
            continue
        folder = url[: url.rindex("/") + 1]
        if folder not in indexes:
            indexes[folder] = await _links_at(client, folder, entry)
        found = [link for link in indexes[folder] if link.url.startswith(url)]
        if not found:
            raise AnpError(f"{folder} has no file whose name begins with {url.removeprefix(folder)}.")
        links += found
    return list(dict.fromkeys(links))
