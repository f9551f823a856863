-- What services and operators may read of the tables that all services share.

CREATE OR REPLACE VIEW ops.steps AS
SELECT import_id, service, topic, started_at, finished_at, message_id, answer, refused FROM runtime.inbox;

CREATE OR REPLACE VIEW ops.outbox AS SELECT service, topic, created_at, due_at FROM runtime.outbox;

-- A replica reports every two seconds.
CREATE OR REPLACE VIEW ops.replicas AS
SELECT service, host, pid, url, consuming AS healthy, queue_depth, seen_at, broker, free_bytes, disk_low, consumers
FROM runtime.replicas WHERE seen_at > now() - interval '10 seconds';

-- A service is `behind` while the last letter of a message that follows up a change is a discarded one.
CREATE OR REPLACE VIEW ops.dead_letters AS
SELECT *, follows_up AND state = 'discarded' AND NOT EXISTS (
    SELECT FROM runtime.dead_letters WHERE (service, message_id) = (l.service, l.message_id) AND died_at > l.died_at
) AS behind
FROM runtime.dead_letters AS l;
GRANT SELECT ON ops.dead_letters TO anp_publisher;

-- The last copy of each published message that a consumer has neither handled nor given up on.
CREATE OR REPLACE VIEW runtime.unfinished AS
SELECT DISTINCT ON (consumer, message_id) consumer AS service, message_id, topic, headers, body, sent_at
FROM runtime.sent AS s, unnest(consumers) AS consumer
WHERE message_id IS NOT NULL
  AND NOT EXISTS (SELECT FROM runtime.inbox WHERE (service, message_id) = (consumer, s.message_id))
  AND 'replayed' = ALL(
      SELECT state FROM runtime.dead_letters WHERE (service, message_id) = (consumer, s.message_id)
      ORDER BY decided_at DESC NULLS FIRST LIMIT 1
  )
ORDER BY consumer, message_id, position DESC;

-- A service sees only those that are meant for it.
CREATE OR REPLACE VIEW ops.unfinished WITH (security_barrier) AS
SELECT * FROM runtime.unfinished WHERE pg_has_role('anp_' || service, 'USAGE') OR pg_has_role('anp_operator', 'USAGE');

-- How far each service has come in its queue: when the newest message that it has handled was first sent.
CREATE OR REPLACE VIEW ops.reached AS
SELECT service, max(sent_at) AS sent_at FROM (
    SELECT i.service, min(sent_at) AS sent_at FROM runtime.inbox AS i JOIN runtime.sent USING (message_id)
    GROUP BY i.service, message_id
) AS handled GROUP BY service;
GRANT SELECT ON ops.unfinished, ops.reached
TO anp_discovery, anp_fetcher, anp_parser, anp_resolver, anp_publisher, anp_geocoder;

-- The imports that have a message on its way. An import's ID is in no column of these tables, but is in the message.
CREATE OR REPLACE VIEW ops.under_way AS
SELECT substring(encode(body, 'escape') FROM '"import_id":"([0-9a-f-]{36})"') AS import_id FROM (
    SELECT body FROM runtime.outbox UNION ALL SELECT body FROM runtime.unfinished
) AS messages;
GRANT SELECT ON ops.under_way TO anp_publisher;

CREATE OR REPLACE VIEW ops.decision_log AS SELECT * FROM runtime.decision_log;
GRANT SELECT ON ops.decision_log
TO anp_discovery, anp_fetcher, anp_parser, anp_resolver, anp_publisher, anp_geocoder;

CREATE OR REPLACE VIEW ops.changes AS SELECT change_no, changed_at, kind, subject FROM runtime.changes;
GRANT SELECT ON ops.changes TO anp_publisher, anp_readmodel;

-- Autovacuum would come up to a minute later, and until then queries would be planned for much smaller tables.
-- This takes a smaller sample than autovacuum does, and skips a table that autovacuum is working on.
CREATE OR REPLACE FUNCTION runtime.analyse_if_grown(share float8, VARIADIC tables regclass[]) RETURNS void
LANGUAGE plpgsql SET default_statistics_target = 30 AS $$
DECLARE
    grown regclass;
BEGIN
    FOR grown IN
        SELECT oid FROM pg_class
        WHERE oid = ANY(tables)
          AND pg_relation_size(oid) / current_setting('block_size')::integer > relpages * (1 + share)
    LOOP
        EXECUTE format('ANALYZE (SKIP_LOCKED) %s', grown);
    END LOOP;
END
$$;
