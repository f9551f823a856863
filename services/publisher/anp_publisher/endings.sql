-- name: waiting_runs
-- One import of each run that has staged imports to judge, and none still on its way.
SELECT DISTINCT ON (run_id) * FROM publisher.imports AS i
WHERE outcome IS NULL AND revision_no IS NOT NULL AND run_size <= (
    SELECT count(*) FROM ops.imports WHERE run_id = i.run_id AND (outcome <> 'running' OR revision_no IS NOT NULL)
);

-- name: lost
-- The hour is for an event that came from no service, and so has no copy in the database.
SELECT i.* FROM publisher.imports AS i JOIN ops.imports AS seen USING (import_id)
WHERE i.outcome IS NULL AND seen.outcome = 'running' AND i.revision_no IS NULL AND i.started_at < now() - interval '1 hour'
  AND NOT EXISTS (SELECT FROM ops.under_way WHERE import_id = i.import_id::text)
  AND NOT EXISTS (SELECT FROM ops.downloads WHERE import_id = i.import_id);
