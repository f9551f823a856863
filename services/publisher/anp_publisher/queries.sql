-- name: note_import
-- Whichever event comes first creates the row. Only those from the fetch onward know the source.
INSERT INTO publisher.imports
    (import_id, run_id, run_size, name, url, started_at, stage_only, sha256, size, fetched_at, address_changed)
SELECT import_id, run_id, run_size, name, url, started_at, stage_only, sha256, size, fetched_at, address_changed
FROM jsonb_populate_record(NULL::publisher.imports, $1)
ON CONFLICT (import_id) DO UPDATE
SET (sha256, size, fetched_at, address_changed)
    = (excluded.sha256, excluded.size, excluded.fetched_at, excluded.address_changed)
WHERE imports.sha256 IS NULL;

-- name: fail_import
UPDATE publisher.imports SET outcome = 'failed', failure = $2, judged_at = clock_timestamp(), revision_no = NULL
WHERE import_id = $1 AND outcome IS NULL RETURNING true;

-- name: open_revision
INSERT INTO publisher.revisions
    (revision_id, as_of, kind, first_day, last_day, dataset, series, sha256, import_id, content)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
ON CONFLICT (revision_id) DO UPDATE SET touched_at = now()
RETURNING revision_no;

-- name: claim_batch
-- A second delivery waits here for the first, and then gets no row.
INSERT INTO publisher.staged_batches VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING true;

-- name: add_coverage
INSERT INTO publisher.coverage (day, fuel_no, revision_no, rows)
SELECT date '1970-01-01' + day, fuel_no, $1, sum(rows)
FROM unnest($2::integer[], $3::smallint[], $4::integer[]) AS given (day, fuel_no, rows)
GROUP BY day, fuel_no ORDER BY day, fuel_no
ON CONFLICT DO NOTHING;

-- name: widen_spans
-- MERGE takes a third less time than ON CONFLICT, and needs the caller to be the only writer.
MERGE INTO publisher.spans
USING (
    SELECT unnest($1::bigint[]) AS station_key, unnest($2::smallint[]) AS fuel_no,
           date '1970-01-01' + unnest($3::integer[]) AS first_day, date '1970-01-01' + unnest($4::integer[]) AS last_day
) AS given ON (spans.station_key, spans.fuel_no) = (given.station_key, given.fuel_no)
WHEN MATCHED AND (given.first_day < spans.first_day OR given.last_day > spans.last_day) THEN UPDATE
    SET first_day = least(spans.first_day, given.first_day), last_day = greatest(spans.last_day, given.last_day)
WHEN NOT MATCHED THEN INSERT VALUES (given.station_key, given.first_day, given.last_day, given.fuel_no);

-- name: staged_rows
SELECT of_table, sum(rows) AS rows FROM publisher.staged_batches WHERE revision_no = $1 GROUP BY of_table;

-- name: mark_staged
UPDATE publisher.revisions SET staged = true, unknown_municipality = $2 WHERE revision_no = $1;

-- name: attach_revision
WITH revision AS (
    UPDATE publisher.revisions SET touched_at = now() WHERE revision_id = $2 AND staged RETURNING revision_no
), attached AS (
    UPDATE publisher.imports SET revision_no = revision.revision_no FROM revision
    WHERE import_id = $1 AND outcome IS NULL
)
SELECT true FROM revision;

-- name: unstage
SELECT publisher.unstage($1);

-- name: clean_up
SELECT true, publisher.unstage(revision_no) FROM (
    SELECT revision_no FROM publisher.revisions AS r
    WHERE published_at IS NULL AND touched_at < now() - $1::interval
      AND EXISTS (SELECT FROM publisher.staged_batches WHERE revision_no = r.revision_no AND of_table <> 'quarantine')
      AND NOT EXISTS (SELECT FROM publisher.imports WHERE revision_no = r.revision_no AND outcome IS NULL)
      AND NOT EXISTS (SELECT FROM ops.held WHERE revision_no = r.revision_no)
    LIMIT 1
) AS stale;

-- name: count_arrived
-- An import with a dead letter counts, so that it holds nobody up.
SELECT count(*) FROM ops.imports WHERE run_id = $1 AND (outcome <> 'running' OR revision_no IS NOT NULL);

-- name: waiting_in_run
SELECT i.* FROM publisher.imports AS i JOIN publisher.revisions AS r USING (revision_no)
WHERE i.run_id = $1 AND i.outcome IS NULL
ORDER BY r.first_day NULLS FIRST, r.last_day, i.fetched_at, i.import_id;

-- name: import_by_id
SELECT * FROM publisher.imports WHERE import_id = $1;

-- name: conclude
UPDATE publisher.imports SET outcome = $2, note = $3, judged_at = clock_timestamp() WHERE import_id = $1;

-- name: revision
SELECT * FROM publisher.revisions WHERE revision_no = $1;

-- name: current_revision
SELECT r.* FROM publisher.pointers AS p JOIN publisher.revisions AS r USING (revision_no)
WHERE p.dataset = $1 AND until_change IS NULL;

-- name: revision_if_current
SELECT r.* FROM publisher.pointers JOIN publisher.revisions AS r USING (revision_no)
WHERE revision_id = $1 AND until_change IS NULL;

-- name: nearest_earlier
SELECT r.* FROM publisher.pointers JOIN publisher.revisions AS r USING (revision_no)
WHERE series = $1 AND (first_day, last_day) < ($2, $3) AND until_change IS NULL
ORDER BY first_day DESC, last_day DESC LIMIT 1;

-- name: latest_published
SELECT * FROM publisher.revisions WHERE dataset = $1 AND state = 'published'
ORDER BY as_of DESC, revision_no DESC LIMIT 1;

-- name: set_time
-- Old bytes that a new parser reads keep their old place in time, and so cannot overtake their own correction.
UPDATE publisher.revisions AS r
SET as_of = coalesce(
    (SELECT max(as_of) FROM publisher.revisions WHERE sha256 = r.sha256 AND state <> 'new' AND NOT $3), $2
)
WHERE revision_no = $1 RETURNING as_of;

-- name: advance_time
UPDATE publisher.revisions SET as_of = greatest(as_of, $2) WHERE revision_no = $1 RETURNING as_of;

-- name: is_kept_out
-- The last word of a person on these bytes, under any parser version.
SELECT action <> 'approved' FROM publisher.decisions JOIN publisher.imports USING (import_id)
WHERE sha256 = $1 AND decided_by IS NOT NULL ORDER BY decision_no DESC LIMIT 1;

-- name: keep_out
UPDATE publisher.revisions SET state = 'rejected' WHERE revision_no = $1 AND state = 'new';

-- name: hold
WITH held AS (
    UPDATE publisher.imports SET doubts = $2, compared_with = $3 WHERE import_id = $1 RETURNING revision_no
), recorded AS (
    INSERT INTO publisher.decisions (import_id, action, gates) VALUES ($1, 'held', $4)
)
UPDATE publisher.revisions SET state = 'held', import_id = $1
WHERE revision_no = (SELECT revision_no FROM held) AND state = 'new';

-- name: let_pass
WITH passed AS (UPDATE publisher.imports SET compared_with = $2 WHERE import_id = $1)
INSERT INTO publisher.decisions (import_id, action, gates) VALUES ($1, 'passed', $3);

-- name: record_decision
INSERT INTO publisher.decisions (import_id, action, decided_by, reason) VALUES ($1, $2, $3, $4);

-- name: newer_import
SELECT newer.import_id FROM publisher.revisions AS r JOIN publisher.revisions AS newer USING (dataset)
WHERE r.revision_no = $1 AND newer.state IN ('held', 'published')
  AND (newer.as_of, newer.revision_no) > (r.as_of, r.revision_no)
ORDER BY newer.as_of DESC LIMIT 1;

-- name: held_later
SELECT import_id FROM ops.held
WHERE (first_day, last_day) > ($2, $3)
  AND revision_no IN (SELECT revision_no FROM publisher.revisions WHERE series = $1 AND state = 'held')
ORDER BY first_day, last_day;

-- name: reject
WITH rejected AS (UPDATE publisher.imports SET outcome = 'rejected' WHERE revision_no = $1 AND outcome = 'held')
UPDATE publisher.revisions SET state = 'rejected', touched_at = now() WHERE revision_no = $1 AND state = 'held';

-- name: withdraw
UPDATE publisher.revisions SET state = 'rolled-back' WHERE revision_no = $1;

-- name: mark_published
WITH released AS (
    UPDATE publisher.imports SET outcome = 'published'
    WHERE revision_no = $1 AND (outcome = 'held' OR (import_id = $2 AND outcome IS NOT NULL))
)
UPDATE publisher.revisions
SET state = 'published', published_at = clock_timestamp(), import_id = $2, supersedes = $3
WHERE revision_no = $1;

-- name: record_change
SELECT runtime.record_change($1, $2);

-- name: close_pointers
-- A new parser may put the same bytes in another dataset, and the old reading must not stay beside the new.
-- Returns the period whose owners may change.
WITH closed AS (
    UPDATE publisher.pointers AS p SET until_change = $1 FROM publisher.revisions AS r
    WHERE r.revision_no = p.revision_no AND p.until_change IS NULL AND (r.dataset = $2 OR r.sha256 = $3)
    RETURNING r.revision_no, first_day, last_day
), marked AS (
    UPDATE publisher.revisions SET is_current = false WHERE revision_no IN (SELECT revision_no FROM closed)
)
SELECT least(min(first_day), $4), greatest(max(last_day), $5) FROM closed;

-- name: open_pointer
WITH marked AS (UPDATE publisher.revisions SET is_current = true WHERE revision_no = $3)
INSERT INTO publisher.pointers (since_change, dataset, revision_no) VALUES ($1, $2, $3);

-- name: release_days
UPDATE publisher.owners SET until_change = $1
WHERE day BETWEEN $2 AND $3 AND until_change IS NULL
  AND (day, fuel_no, revision_no) NOT IN (
      SELECT day, fuel_no, revision_no FROM publisher.rightful_owners WHERE day BETWEEN $2 AND $3
  );

-- name: assign_days
INSERT INTO publisher.owners (day, fuel_no, revision_no, since_change)
SELECT day, fuel_no, revision_no, $1 FROM publisher.rightful_owners WHERE day BETWEEN $2 AND $3
ON CONFLICT (fuel_no, day) WHERE until_change IS NULL DO NOTHING;

-- name: measure
SELECT (SELECT count(*) FROM ops.held),
       (SELECT extract(epoch FROM now() - (last_day + 1))::float8 FROM official.freshness
        WHERE source = 'weekly-stations');
