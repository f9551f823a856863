"""The fetcher: bytes come in here, by download or by hand."""

from anp_contracts.messages.intake import SubmitFiles
from anp_fetcher import archive
from anp_runtime import telemetry
from anp_runtime.service import Service
from anp_runtime.work import Work

service = Service("fetcher", prefetch=16)


@service.on(SubmitFiles)
async def take_over(command: SubmitFiles, work: Work) -> None:
    async with work.commit() as tx:
        for file in command.files:
            telemetry.open_trace(file.import_)
            await archive.record(tx, file.import_, file.source)
