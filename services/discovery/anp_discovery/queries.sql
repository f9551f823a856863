-- name: taken
-- An import that the publisher has not heard of yet is running.
SELECT l.url, l.import_id, l.taken_at, l.failures, coalesce(i.outcome::text, 'running') AS outcome
FROM discovery.links AS l LEFT JOIN ops.imports AS i USING (import_id)
WHERE l.url = ANY($1);

-- name: take
INSERT INTO discovery.links (url, import_id, taken_at, failures) VALUES ($1, $2, $3, $4)
ON CONFLICT (url) DO UPDATE
SET import_id = excluded.import_id, taken_at = excluded.taken_at, failures = excluded.failures;

-- name: horizon
-- The first run sets it to $2. Only a request for earlier days, $3, moves it.
INSERT INTO discovery.horizons AS h VALUES ($1, least($2::date, $3::date))
ON CONFLICT (source) DO UPDATE SET since = least(h.since, $3::date)
RETURNING since;

-- name: record_check
INSERT INTO discovery.checks (request_id, source, whole, links, taken, import_ids, error)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: checked_since
-- Sources that need no look for the scheduled time $1. One that failed gets another after an hour.
SELECT source FROM ops.discoveries
WHERE checked_at >= $1 AND (ok OR checked_at > now() - interval '1 hour');
