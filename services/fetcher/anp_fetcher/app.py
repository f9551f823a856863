"""The fetcher: bytes come in here, by download or by hand."""

from anp_contracts.errors import BadFile
from anp_contracts.messages.intake import DownloadDue, ListingDiscovered, SubmitFiles
from anp_contracts.messages.rows import ImportFailed
from anp_contracts.sources import source_of
from anp_fetcher import api_run, archive, turns
from anp_fetcher.download import download
from anp_fetcher.settings import FetcherSettings
from anp_runtime import telemetry
from anp_runtime.service import Service
from anp_runtime.work import Context, Work

settings = FetcherSettings()
# More than there are sources, so that downloads never take every place from local files.
service = Service("fetcher", prefetch=16)


@service.on(SubmitFiles)
async def take_over(command: SubmitFiles, work: Work) -> None:
    async with work.commit() as tx:
        for file in command.files:
            telemetry.open_trace(file.import_)
            await archive.record(tx, file.import_, file.source)


@service.on(ListingDiscovered)
async def line_up(event: ListingDiscovered, work: Work) -> None:
    async with work.commit() as tx, turns.moving_up(tx, settings.offline):
        await turns.join(tx, event)


@service.on(DownloadDue)
async def fetch(event: DownloadDue, work: Work) -> None:
    import_, url, source = event.import_, event.import_.url or "", source_of(event.kind)
    before = await archive.last_served(work.pool, url)
    result: archive.Served | BadFile
    try:
        if source.paged:
            pace = turns.Pace(work.pool, source, settings.api_pace_seconds)
            result = await api_run.run(url, import_.import_id, settings, pace, work.blobs)
        else:
            pace = turns.Pace(work.pool, source, settings.pace_seconds)
            result = await download(url, before, settings, pace, work.blobs)
    except BadFile as error:
        result = error
    except turns.Paused as error:
        telemetry.log.warning(f"the download waits for its host: {error}")
        async with work.commit() as tx, turns.moving_up(tx, settings.offline):
            await turns.wait_again(tx, event, settings.max_pause_hours)
        return
    async with work.commit() as tx, turns.moving_up(tx, settings.offline):
        await turns.leave(tx, import_.import_id)
        if isinstance(result, BadFile):
            tx.emit(ImportFailed(import_=import_, code=result.code, message=result.message))
        else:
            await archive.record(tx, import_, result.after(before), result.conditions)


@service.job(every=2)
async def move_lines(context: Context) -> None:
    """No message says that a download became a dead letter, or that a host's pause ran out."""
    async with context.transaction() as tx, turns.moving_up(tx, settings.offline):
        pass
