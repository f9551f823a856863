-- name: letters
SELECT letter_id, service, topic, attempts, left(last_error, 240) AS last_error, died_at, state, decided_by,
       import_ids, name AS file, coalesce(letter.dataset, first.dataset) AS dataset
FROM ops.dead_letters AS letter LEFT JOIN ops.imports AS first ON import_id = import_ids[1]
WHERE (state <> 'dead') = $1 AND ($2::text IS NULL OR service = $2)
ORDER BY died_at DESC, letter_id LIMIT $3 OFFSET $4;

-- name: letter
SELECT letter_id, service, topic, dataset, attempts, first_error, last_error, died_at, state, decided_by, reason,
       decided_at, behind, import_ids, substr(body, 1, $2) AS body, length(body) AS size,
       coalesce(substring(headers ->> 'traceparent' FROM '^..-([0-9a-f]{32})-'), replace(import_ids[1]::text, '-', ''))
           AS trace_id
FROM ops.dead_letters WHERE letter_id = $1;

-- name: imports_at_stake
-- A row for each import of each of these letters that still waits. `ended` is null for a letter of no import.
SELECT letter_id, follows_up,
       CASE WHEN import_ids <> '{}' THEN coalesce(outcome NOT IN ('running', 'stuck'), false) END AS ended,
       concat(coalesce(name, 'a file that is not recorded yet'), ' (' || coalesce(letter.dataset, import.dataset) || ')')
           AS file
FROM ops.dead_letters AS letter LEFT JOIN ops.imports AS import ON import_id = ANY(import_ids)
WHERE letter_id = ANY($1) AND state = 'dead' ORDER BY file;

-- name: imports_of
SELECT import_id, name, status FROM ops.imports WHERE import_id = ANY($1) ORDER BY name;
