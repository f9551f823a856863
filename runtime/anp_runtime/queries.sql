-- name: add_to_outbox
INSERT INTO runtime.outbox (service, exchange, topic, headers, body, consumers, due_at)
VALUES ($1, $2, $3, $4, $5, $6, now() + make_interval(secs => $7));

-- name: take_from_outbox
-- The rows come back if the transaction does not commit. Those that were put off also wait for disk space, $2.
WITH taken AS (
    DELETE FROM runtime.outbox
    WHERE position IN (
        SELECT position FROM runtime.outbox WHERE service = $1 AND (due_at IS NULL OR $2 AND due_at <= now())
        ORDER BY position LIMIT 100 FOR UPDATE SKIP LOCKED
    )
    RETURNING position, service, exchange, topic, headers, body, created_at, consumers
), kept AS (
    INSERT INTO runtime.sent TABLE taken
)
SELECT exchange, topic, headers, body FROM taken ORDER BY position;

-- name: missing
-- Messages that the service should have had by now: its queue is empty, $2, or it has handled later ones.
SELECT message_id, sent_at, topic, headers, body FROM ops.unfinished AS u
WHERE service = $1
  AND NOT EXISTS (SELECT FROM runtime.outbox WHERE body = u.body AND $1 = ANY(consumers))
  AND NOT EXISTS (
      SELECT FROM runtime.replicas WHERE seen_at > now() - interval '10 seconds' AND message_id = ANY(in_hand)
  )
  AND ($2 OR sent_at + interval '15 seconds' < (SELECT sent_at FROM ops.reached WHERE service = $1))
ORDER BY sent_at;

-- name: was_handled
SELECT true FROM runtime.inbox WHERE service = $1 AND message_id = $2;

-- name: record_handled
-- No row comes back if another delivery was first. The notification wakes commands that wait for an outcome.
INSERT INTO runtime.inbox (service, message_id, topic, import_id, started_at, answer, refused)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT DO NOTHING
RETURNING true, pg_notify('anp_progress', '');

-- name: answer_to
SELECT answer, refused FROM ops.steps WHERE service = $1 AND message_id = $2
UNION ALL
SELECT 'The ' || service || ' could not carry out the command: ' || last_error || '. See `anp dlq list`.', true
FROM ops.dead_letters WHERE service = $1 AND message_id = $2;

-- name: park
-- A copy of a message that was handled, or that is parked already, is dropped.
INSERT INTO runtime.dead_letters
    (service, message_id, topic, headers, body, import_ids, dataset, attempts, first_error, last_error, follows_up)
SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11
WHERE NOT EXISTS (SELECT FROM runtime.inbox WHERE service = $1 AND message_id = $2)
ON CONFLICT DO NOTHING
RETURNING true, pg_notify('anp_progress', '');

-- name: named_letters
-- `failed` names its file if every import that it belongs to has failed.
SELECT letter_id, topic, headers, body, state, decided_by, reason, decided_at,
       state || ' dead letter ' || left(letter_id::text, 8) AS what,
       follows_up, EXISTS (
           SELECT FROM runtime.dead_letters WHERE message_id = l.message_id AND died_at > l.died_at
       ) AS superseded,
       (SELECT min(name) FROM ops.failed_imports WHERE import_id = ANY(import_ids)
        HAVING count(*) = cardinality(import_ids)) AS failed
FROM runtime.dead_letters AS l WHERE service = $1 AND letter_id = ANY($2) ORDER BY died_at;

-- name: settle_letters
-- A discarded letter keeps its record, and its replay gets another.
WITH waiting AS (
    UPDATE runtime.dead_letters SET state = $3, decided_by = $4, reason = $5, decided_at = now()
    WHERE service = $1 AND letter_id = ANY($2) AND state = 'dead'
)
INSERT INTO runtime.dead_letters (
    service, message_id, topic, headers, body, import_ids, dataset, attempts, first_error, last_error,
    state, decided_by, reason, decided_at
)
SELECT service, message_id, topic, headers, body, import_ids, dataset, attempts, first_error, last_error,
       $3, $4, $5, now()
FROM runtime.dead_letters WHERE service = $1 AND letter_id = ANY($2) AND state = 'discarded';

-- name: heartbeat
WITH gone AS (
    DELETE FROM runtime.replicas WHERE service = $2 AND seen_at < now() - interval '1 hour' AND replica_id <> $1
), seen AS (
    INSERT INTO runtime.replicas (replica_id, service, host, pid, url, consuming, queue_depth,
                                  in_hand, broker, free_bytes, disk_low, consumers)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
    ON CONFLICT (replica_id) DO UPDATE
    SET (consuming, queue_depth, in_hand, broker, free_bytes, disk_low, consumers, seen_at)
        = ($6, $7, $8, $9, $10, $11, $12, now())
)
SELECT (SELECT count(*) FROM runtime.dead_letters WHERE service = $2 AND state = 'dead') AS dead_letters,
       (SELECT coalesce(extract(epoch FROM now() - min(created_at)), 0)::float8
        FROM runtime.outbox WHERE service = $2 AND due_at IS NULL) AS outbox_lag;

-- name: sign_off
DELETE FROM runtime.replicas WHERE replica_id = $1;

-- name: forget
-- The steps of an import are its timeline, and stay. The others outlive every service's copy of their message.
WITH copies AS (DELETE FROM runtime.sent WHERE service = $1 AND created_at < now() - $2::interval)
DELETE FROM runtime.inbox
WHERE service = $1 AND import_id IS NULL AND finished_at < now() - $2::interval - interval '30 days';

-- name: waiting_letters
SELECT body FROM ops.dead_letters WHERE state = 'dead' OR behind;
