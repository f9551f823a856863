-- name: letters
-- A message that comes before the parser does not know its dataset, though its import may.
SELECT * FROM (
    SELECT letter_id, service, topic AS event,
           coalesce(dataset, (SELECT min(dataset) FROM ops.imports WHERE import_id = ANY(import_ids))) AS dataset,
           import_ids, attempts, first_error, last_error,
           coalesce(nullif(split_part(headers ->> 'traceparent', '-', 2), ''), replace(import_ids[1]::text, '-', ''))
               AS trace_id,
           died_at, state, decided_by, reason, decided_at
    FROM ops.dead_letters
) AS letter
WHERE ($1::uuid[] IS NULL OR letter_id = ANY($1))
  AND ($2::text IS NULL OR service = $2)
  AND ($3::text IS NULL OR event = $3)
  AND ($4::text IS NULL OR dataset = $4)
  AND ($5::uuid IS NULL OR $5 = ANY(import_ids))
  AND ($6 OR state = 'dead')
ORDER BY died_at;

-- name: body
SELECT body FROM ops.dead_letters WHERE letter_id = $1;

-- name: with_replays
-- The replay of a discarded letter has a record of its own, which stands for it.
SELECT array_agg(coalesce((
    SELECT letter_id FROM ops.dead_letters
    WHERE (service, message_id) = (l.service, l.message_id) AND l.state = 'discarded' AND died_at > l.died_at
    ORDER BY died_at LIMIT 1
), letter_id)) FROM ops.dead_letters AS l WHERE letter_id = ANY($1);
