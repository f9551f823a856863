-- name: be_the_operator
SET LOCAL ROLE anp_operator;

-- name: running_since
SELECT DISTINCT date_trunc('minute', started_at) FROM ops.imports WHERE judged_at IS NULL AND outcome = 'running';

-- name: published_lately
-- Prices have not gone stale while someone is loading old ones.
SELECT max(published_at) > now() - interval '1 day' FROM ops.revisions WHERE first_day IS NOT NULL;

-- name: totals
SELECT format('Of %s imports: %s.', sum(imports), string_agg(imports || ' ' || outcome, ', ' ORDER BY imports DESC, outcome))
FROM (
    SELECT outcome, count(*) AS imports FROM ops.imports
    WHERE run_id IN (SELECT run_id FROM ops.imports WHERE started_at = ANY($1)) GROUP BY outcome
) AS counted
HAVING sum(imports) > 1;

-- name: forget
-- A trouble that has been gone for an hour is news if it returns. One that comes and goes is not.
WITH seen AS (
    UPDATE api.notified SET gone_at = CASE WHEN key <> ALL($1) THEN now() END
    WHERE (gone_at IS NULL) = (key <> ALL($1))
)
DELETE FROM api.notified WHERE gone_at < now() - interval '1 hour' AND key <> ALL($1);

-- name: record
-- The rows go again if the message is not sent.
INSERT INTO api.notified (address, key) SELECT $1, unnest($2::text[]) ON CONFLICT DO NOTHING RETURNING key;

-- name: note_unreached
INSERT INTO api.unreached VALUES ($1, $2) ON CONFLICT (address) DO UPDATE SET error = $2, failed_at = now();

-- name: note_reached
DELETE FROM api.unreached WHERE address = $1;
