-- Retries wait in the outbox, and each service can find the messages that it has yet to get
-- depends: runtime_006_change_numbers

-- migrate: apply
-- `due_at` is null for a message that goes at once.
ALTER TABLE runtime.outbox ADD consumers text[], ADD due_at timestamptz;
ALTER TABLE runtime.sent
    ADD consumers text[],
    ADD sent_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    ADD message_id uuid GENERATED ALWAYS AS (substring(
        encode(substring(body FOR 100), 'escape') FROM '"message_id": ?"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"'
    )::uuid) STORED;

CREATE FUNCTION pg_temp.consumers(service text, exchange text, topic text) RETURNS text[] LANGUAGE sql RETURN CASE
    WHEN exchange <> 'anp' THEN ARRAY[service]
    WHEN topic = 'listing.discovered' THEN '{fetcher,publisher}'
    WHEN topic = 'download.due' THEN '{fetcher}'
    WHEN topic = 'file.fetched' THEN '{parser,publisher}'
    WHEN topic = 'rows.parsed' THEN '{resolver}'
    WHEN topic = 'revision.published' THEN '{resolver,geocoder}'
    WHEN topic = 'revision.held' THEN '{}'
    WHEN topic ~ '^(rows|file|import)[.]' THEN '{publisher}'
    ELSE '{geocoder}'
END;
UPDATE runtime.outbox SET consumers = pg_temp.consumers(service, exchange, topic);
UPDATE runtime.sent SET consumers = pg_temp.consumers(service, exchange, topic), sent_at = created_at;
DROP FUNCTION pg_temp.consumers;
ALTER TABLE runtime.outbox ALTER consumers SET NOT NULL;
ALTER TABLE runtime.sent ALTER consumers SET NOT NULL;

-- A letter that follows up a change can be replayed even after it was discarded.
ALTER TABLE runtime.dead_letters ADD follows_up boolean NOT NULL DEFAULT false;
UPDATE runtime.dead_letters SET follows_up = true WHERE topic ~ '^(revision[.](published|withdrawn)|.*[.]changed)$';

TRUNCATE runtime.replicas;
ALTER TABLE runtime.replicas
    ADD in_hand uuid[] NOT NULL, ADD broker text, ADD free_bytes bigint NOT NULL, ADD disk_low boolean NOT NULL,
    ADD consumers integer;

-- migrate: rollback
