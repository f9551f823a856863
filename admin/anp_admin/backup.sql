-- name: tables
-- Every table that the product owns, with those that it refers to. Replicas report themselves anew.
-- Sessions stay out, or a restore would bring back those that have ended since.
SELECT oid::regclass::text AS name,
       ARRAY(SELECT confrelid::regclass::text FROM pg_constraint
             WHERE conrelid = pg_class.oid AND contype = 'f' AND confrelid <> conrelid) AS parents
FROM pg_class
WHERE relkind = 'r' AND relnamespace::regnamespace::text = ANY($1)
  AND oid::regclass::text NOT IN ('runtime.replicas', 'api.sessions');

-- name: sequences
SELECT format('%I.%I', schemaname, sequencename) AS name, last_value
FROM pg_sequences WHERE schemaname = ANY($1) AND last_value IS NOT NULL;

-- name: set_sequence
SELECT setval($1::text::regclass, $2);

-- name: record_restore
SELECT runtime.record_change('restore', '{}') WHERE EXISTS (SELECT FROM runtime.changes);

-- name: fill_read_model
SELECT readmodel.refresh_revisions();

-- name: archived
SELECT DISTINCT sha256 FROM ops.archive;

-- name: needed_batches
SELECT sha256 FROM ops.needed_batches;

-- name: under_way
SELECT body FROM runtime.outbox UNION ALL SELECT body FROM ops.unfinished;

-- name: in_use
SELECT EXISTS (SELECT FROM ops.imports) OR EXISTS (SELECT FROM ops.archive) OR EXISTS (SELECT FROM official.changes)
    OR EXISTS (SELECT FROM ops.links);

-- name: forget_migrations
DELETE FROM public._pogo_migration WHERE schema_name = 'anp';
