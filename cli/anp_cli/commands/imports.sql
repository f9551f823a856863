-- name: archived
-- Reading a file again must not publish what was only staged.
SELECT name, url, sha256, size, fetched_at, $1::uuid[] IS NULL AND outcome = 'held' AND doubts @> '[{"code": "stage-only"}]' AS staged_only
FROM ops.imports
WHERE sha256 IS NOT NULL AND ($2::text IS NULL OR kind = $2)
  AND import_id = ANY(coalesce($1, ARRAY(
      SELECT import_id FROM ops.revisions WHERE state = 'current' UNION SELECT import_id FROM ops.held
  )))
ORDER BY first_day NULLS FIRST, fetched_at;

-- name: recent
SELECT * FROM ops.imports
WHERE ($1::text IS NULL OR outcome = $1) AND ($2::text IS NULL OR status = $2)
  AND ($3::text IS NULL OR starts_with(dataset, $3) OR ops.names_day_of($3, dataset, first_day, last_day))
ORDER BY started_at DESC, first_day DESC LIMIT $4;

-- name: held
SELECT * FROM ops.held ORDER BY first_day, started_at;
