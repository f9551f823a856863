from uuid import uuid4

import pytest

from anp_cli.generator import Mirror
from anp_contracts.messages.base import Import
from anp_contracts.messages.intake import ListingDiscovered

SETTINGS = {
    "ANP_OFFLINE": "0",
    "ANP_SCHEDULE": "off",
    "ANP_SOURCES": "weekly",
    "ANP_BACKOFF_SECONDS": "0",
    "ANP_HTTP_ATTEMPTS": "2",
    "ANP_MAX_ARCHIVE_BYTES": "200000",
    "ANP_MAX_CONTENT_BYTES": "400000",
    "ANP_API_MAX_PAGES": "6",
    "ANP_API_MAX_REQUESTS": "7",
    "ANP_API_MAX_BYTES": "100000",
    "ANP_API_MAX_SECONDS": "4",
}


@pytest.fixture(scope="module")
def mirrored(session_stack):
    with Mirror() as mirror, session_stack.configured("discovery", "fetcher", **mirror.env, **SETTINGS):
        yield mirror


@pytest.fixture
def mirror(mirrored, stack):
    """An empty mirror, which is all that the stack's discovery and fetcher can reach."""
    mirrored.routes.clear()
    mirrored.requests.clear()
    return mirrored


@pytest.fixture
def announce(stack, mirror):
    """Tell the fetcher of a link, as discovery does."""

    def announce(url, kind):
        import_ = Import(run_id=uuid4(), run_size=1, name="file", url=url)
        stack.send(ListingDiscovered(import_=import_, kind=kind))
        return import_.import_id

    return announce


@pytest.fixture
def ended(stack):
    """The row of an import in `ops.imports`, once it no longer runs."""
    query = "SELECT * FROM ops.imports WHERE import_id = $1 AND outcome <> 'running'"
    return lambda import_id: stack.wait_for(lambda: stack.sql(query, import_id))[0]
