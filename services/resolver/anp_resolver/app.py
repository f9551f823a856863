"""The resolver: station IDs, localities, names and addresses."""

from anp_contracts.messages.directory import AddAlias, EditStation, RemoveAlias
from anp_contracts.messages.external_ids import LinkStations, UnlinkStations
from anp_contracts.messages.revisions import RevisionPublished
from anp_contracts.messages.rows import RowsParsed, Table
from anp_contracts.sources import KINDS
from anp_resolver import aliases, clean_up, curation, evidence, links, places, records
from anp_runtime.service import Service
from anp_runtime.work import Work

service = Service("resolver")

service.on(RowsParsed)(evidence.resolve)
service.on(EditStation)(curation.edit_station)
service.on(AddAlias)(aliases.add)
service.on(RemoveAlias)(aliases.remove)
service.on(LinkStations)(links.link)
service.on(UnlinkStations)(links.unlink)
service.job(every=3600, after=60)(clean_up.drop_unused_evidence)
service.job(every=15)(records.add_missing_records)


@service.on(RevisionPublished)
async def follow_publication(event: RevisionPublished, work: Work) -> None:
    if Table.MUNICIPALITIES in KINDS[event.dataset.kind].tables:
        await places.load_ibge_list(work, event.dataset.kind)
