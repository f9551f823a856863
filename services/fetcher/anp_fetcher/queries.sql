-- name: archive
INSERT INTO fetcher.archive (import_id, name, url, sha256, size, discovered_at, fetched_at, conditions)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT DO NOTHING;

-- name: last_served
-- Bytes whose import failed do not count: an address that recovers has not changed. Those that are stuck or only
-- staged are nothing to build on, but a person may yet publish them.
WITH served AS (
    SELECT a.sha256, a.size, a.conditions, a.fetched_at, i.outcome = 'stuck' OR i.stage_only AS undecided
    FROM fetcher.archive AS a LEFT JOIN ops.imports AS i USING (import_id)
    WHERE a.url = $1 AND conditions IS NOT NULL AND i.outcome IS DISTINCT FROM 'failed'
)
SELECT sha256, size, conditions,
       EXISTS (SELECT FROM served WHERE fetched_at > last.fetched_at AND sha256 <> last.sha256) AS strayed
FROM served AS last WHERE undecided IS NOT TRUE ORDER BY fetched_at DESC LIMIT 1;

-- name: join_line
INSERT INTO fetcher.waiting (import_id, source, host, discovered_at, message) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT DO NOTHING;

-- name: leave_line
-- The line has moved, so its pause is over.
WITH gone AS (DELETE FROM fetcher.waiting WHERE import_id = $1 RETURNING source)
UPDATE fetcher.waiting AS w SET paused_since = NULL FROM gone
WHERE w.source = gone.source AND import_id <> $1 AND paused_since IS NOT NULL;

-- name: give_up_turn
UPDATE fetcher.waiting SET called_at = NULL, message = $2 WHERE import_id = $1;

-- name: pause_line
UPDATE fetcher.waiting SET paused_since = now() WHERE source = $1 AND paused_since IS NULL;

-- name: drop_paused
DELETE FROM fetcher.waiting WHERE source = $1 AND called_at IS NULL AND paused_since < now() - $2::interval
RETURNING message;

-- name: drop_dead
-- A dead letter gives up its turn.
DELETE FROM fetcher.waiting AS w
WHERE called_at IS NOT NULL AND EXISTS (
    SELECT FROM runtime.dead_letters
    WHERE service = 'fetcher' AND message_id = (w.message::json ->> 'message_id')::uuid
);

-- name: call_next
-- The head of each line, unless its host asked for a pause of over $1 seconds. A call with no answer for longer
-- than all its retries could take was lost with the broker's data, and is made again.
WITH heads AS (
    SELECT DISTINCT ON (source) import_id, host, called_at FROM fetcher.waiting
    ORDER BY source, called_at NULLS LAST, discovered_at
)
UPDATE fetcher.waiting AS w SET called_at = now()
FROM heads LEFT JOIN fetcher.hosts USING (host)
WHERE w.import_id = heads.import_id
  AND (heads.called_at IS NULL OR heads.called_at < now() - interval '4 hours')
  AND (free_at IS NULL OR free_at <= now() + make_interval(secs => $1))
RETURNING w.message;

-- name: spent
SELECT spent_requests, spent_bytes FROM fetcher.waiting WHERE import_id = $1;

-- name: keep_spent
UPDATE fetcher.waiting SET spent_requests = $2, spent_bytes = $3 WHERE import_id = $1;

-- name: book_request
-- The seconds until this request may go. No row if that is more than $3.
INSERT INTO fetcher.hosts AS h VALUES ($1, now() + make_interval(secs => $2))
ON CONFLICT (host) DO UPDATE SET free_at = greatest(h.free_at, now()) + make_interval(secs => $2)
WHERE h.free_at <= now() + make_interval(secs => $3)
RETURNING extract(epoch FROM free_at - now())::float8 - $2;

-- name: pause_host
INSERT INTO fetcher.hosts AS h VALUES ($1, now() + make_interval(secs => $2))
ON CONFLICT (host) DO UPDATE SET free_at = greatest(h.free_at, excluded.free_at);
