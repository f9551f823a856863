"""The geocoder: which message goes to which handler."""

from anp_contracts.messages.directory import DirectoryChanged
from anp_contracts.messages.revisions import RevisionPublished
from anp_runtime.service import Service
from anp_runtime.work import Work

service = Service("geocoder")


@service.on(RevisionPublished)
async def take_revision(event: RevisionPublished, work: Work) -> None:
    """With no provider, no station has a location."""


@service.on(DirectoryChanged)
async def take_edit(event: DirectoryChanged, work: Work) -> None:
    """With no provider, no station has a location."""
