-- name: sent
SELECT position, service, exchange, topic, body FROM runtime.sent ORDER BY position;

-- name: yet_to_handle
SELECT service FROM unnest($1::text[]) AS consumer (service)
WHERE NOT EXISTS (SELECT FROM runtime.inbox WHERE (service, message_id) = (consumer.service, $2))
  AND NOT EXISTS (
      SELECT FROM runtime.dead_letters WHERE (service, message_id) = (consumer.service, $2) AND state <> 'replayed'
  );

-- name: resend
INSERT INTO runtime.outbox (service, exchange, topic, headers, body, consumers)
SELECT $1, $2, topic, headers, body, ARRAY[$1] FROM runtime.sent WHERE position = $3;
