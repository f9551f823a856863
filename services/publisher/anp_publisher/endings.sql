-- name: waiting_runs
-- One import of each run that has staged imports to judge, and none still on its way.
SELECT DISTINCT ON (run_id) * FROM publisher.imports AS i
WHERE outcome IS NULL AND revision_no IS NOT NULL AND run_size <= (
    SELECT count(*) FROM ops.imports WHERE run_id = i.run_id AND (outcome <> 'running' OR revision_no IS NOT NULL)
);
