-- name: history
SELECT revision_id, dataset, state, as_of, published_at, supersedes, import_id, source_url, sha256, parser_version, rows,
       (rows ->> 'accepted')::integer AS accepted
FROM ops.revisions WHERE state <> 'new' AND (starts_with(dataset, $1) OR ops.names_day_of($1, dataset, first_day, last_day))
ORDER BY dataset, as_of DESC, revision_no DESC;

-- name: datasets_on_day
SELECT DISTINCT dataset FROM ops.revisions
WHERE state <> 'new' AND ops.names_day_of($1, dataset, first_day, last_day) ORDER BY dataset;

-- name: named
SELECT r.dataset, r.state, i.name FROM ops.revisions AS r LEFT JOIN ops.imports AS i USING (import_id)
WHERE r.revision_id = $1;

-- name: last_decision
SELECT action, decided_by, 'took back revision ' || revision_id AS what, reason, decided_at, revision_id
FROM ops.decisions JOIN ops.imports USING (import_id)
WHERE dataset = $1 AND action NOT IN ('held', 'rejected') ORDER BY decided_at DESC LIMIT 1;

-- name: diff
SELECT * FROM ops.revision_diff($1, $2) ORDER BY change, subject ->> 'cnpj', subject::text;
