"""The publisher: staging, the gates, revisions and the pointer."""

from anp_contracts.messages.concerns import Dismiss
from anp_contracts.messages.dead_letters import ImportStuck
from anp_contracts.messages.intake import FileFetched, ListingDiscovered
from anp_contracts.messages.revisions import ApproveImport, RejectImport, RollBack, Withdraw
from anp_contracts.messages.rows import FileRecognised, ImportFailed, RowsQuarantined, RowsResolved
from anp_publisher import clean_up, endings, imports, metrics, review, staging
from anp_runtime.service import Service

service = Service("publisher", prefetch=4, pool_size=8)

service.on(ListingDiscovered)(imports.note_progress)
service.on(FileFetched)(imports.note_progress)
service.on(RowsQuarantined)(staging.stage_quarantine)
service.on(RowsResolved)(imports.stage_and_judge)
service.on(FileRecognised)(imports.recognise)
service.on(ImportFailed)(imports.fail)
service.on(ImportStuck)(imports.stop_waiting)
service.on(ApproveImport)(review.approve)
service.on(RejectImport)(review.reject)
service.on(RollBack)(review.take_back)
service.on(Withdraw)(review.take_back)
service.on(Dismiss)(review.dismiss)
service.job(every=3600)(clean_up.drop_unused_rows)
service.job(every=3600, after=300)(clean_up.sweep_batches)
service.job(every=5)(endings.judge_waiting_runs)
service.job(every=60)(endings.fail_lost_imports)
service.job(every=5)(metrics.measure)
