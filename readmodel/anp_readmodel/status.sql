-- name: services
SELECT service, coalesce(array_agg(pid ORDER BY pid) FILTER (WHERE pid IS NOT NULL), '{}') AS pids,
       coalesce(bool_or(healthy), false) AS healthy, (array_agg(queue_depth ORDER BY seen_at DESC))[1] AS queue_depth,
       (SELECT count(*) FROM ops.dead_letters WHERE state = 'dead' AND service = named.service) AS dead_letters
FROM unnest($1::text[]) WITH ORDINALITY AS named (service, position)
LEFT JOIN ops.replicas USING (service)
GROUP BY named.service, position ORDER BY position;

-- name: freshness
SELECT * FROM official.freshness ORDER BY source;

-- name: discoveries
SELECT * FROM ops.discoveries ORDER BY source;

-- name: running
SELECT count(*) FROM ops.imports WHERE judged_at IS NULL AND outcome = 'running';

-- name: held
SELECT import_id, name, dataset, doubts, judged_at FROM ops.held ORDER BY first_day, started_at;

-- name: stuck
SELECT import_id, name, started_at FROM ops.imports
WHERE judged_at IS NULL AND outcome = 'stuck' ORDER BY started_at;

-- name: failed
-- This week's failures that no later import of the same address or name has made good.
SELECT import_id, name, error, judged_at FROM (
    SELECT DISTINCT ON (coalesce(url, name)) * FROM ops.imports
    WHERE started_at > now() - interval '7 days' ORDER BY coalesce(url, name), started_at DESC
) AS latest
WHERE outcome = 'failed' ORDER BY judged_at DESC;

-- name: summary_disagreements
SELECT * FROM ops.summary_disagreements ORDER BY week DESC;

-- name: unmatched
SELECT * FROM ops.unmatched_places ORDER BY rows DESC, uf, municipality;

-- name: locations
SELECT quality, stations FROM ops.location_coverage;
