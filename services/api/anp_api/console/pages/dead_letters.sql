-- name: letters
SELECT letter_id, service, topic, dataset, attempts, left(last_error, 240) AS last_error, died_at, state, decided_by
FROM ops.dead_letters
WHERE (state <> 'dead') = $1 AND ($2::text IS NULL OR service = $2)
ORDER BY died_at DESC, letter_id LIMIT $3 OFFSET $4;

-- name: letter
SELECT letter_id, service, topic, dataset, attempts, first_error, last_error, died_at, state, decided_by, reason,
       decided_at, import_ids, substr(body, 1, $2) AS body, length(body) AS size,
       coalesce(substring(headers ->> 'traceparent' FROM '^..-([0-9a-f]{32})-'), replace(import_ids[1]::text, '-', ''))
           AS trace_id
FROM ops.dead_letters WHERE letter_id = $1;

-- name: imports_of
SELECT import_id, name, outcome FROM ops.imports WHERE import_id = ANY($1) ORDER BY name;
