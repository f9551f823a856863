-- name: revisions
SELECT revision_id, dataset, state, rows, as_of, published_at FROM ops.revisions
WHERE state <> 'new' AND ($1::text IS NULL OR state = $1) AND ($2::text IS NULL OR kind = $2)
  AND ($3::text IS NULL OR strpos(lower(concat_ws(' ', dataset, revision_id, sha256)), lower($3)) > 0
       OR ops.names_day_of($3, dataset, first_day, last_day))
ORDER BY as_of DESC, first_day DESC, revision_no LIMIT $4 OFFSET $5;

-- name: of_dataset
SELECT revision_id, dataset, state, rows, as_of, published_at FROM ops.revisions
WHERE state <> 'new' AND dataset = $1 ORDER BY as_of DESC, revision_no DESC LIMIT $2;

-- name: revision
SELECT revision_id, dataset, kind, state, rows, as_of, published_at, source_url, sha256, parser_version, import_id
FROM ops.revisions WHERE revision_id = $1;
