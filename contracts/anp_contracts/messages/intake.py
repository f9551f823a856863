"""How bytes come in: by discovery and download, or by hand."""

from datetime import date

from pydantic import Field

from anp_contracts.messages.base import Command, Import, ImportEvent, Source, Value
from anp_contracts.vocabulary import Kind


class Discover(Command):
    """Read the listings now."""

    topic = "sources.discover"
    consumers = ("discovery",)

    since: date | None = None


class ListingDiscovered(ImportEvent):
    """A listing links a file that is due to be fetched."""

    topic = "listing.discovered"
    producers = ("discovery",)
    consumers = ("fetcher", "publisher")

    kind: Kind = Field(description="What the listing says it is. The parser goes by content.")


class SubmittedFile(Value):
    import_: Import
    source: Source


class SubmitFiles(Command):
    """Import bytes that are already in the blob store: local files, or archived ones again."""

    topic = "files.submit"
    consumers = ("fetcher",)

    files: tuple[SubmittedFile, ...]


class FileFetched(ImportEvent):
    """A whole file is in the archive."""

    topic = "file.fetched"
    producers = ("fetcher",)
    consumers = ("parser", "publisher")

    source: Source
