-- name: one_import
SELECT * FROM ops.imports WHERE import_id = $1;

-- name: timeline
-- The publisher only notes the first two events, which is no step of the import.
SELECT service, topic, started_at, round(extract(epoch FROM finished_at - started_at), 3)::float8 AS seconds
FROM ops.steps
WHERE import_id = $1 AND NOT (service = 'publisher' AND topic IN ('listing.discovered', 'file.fetched'))
ORDER BY started_at;

-- name: decisions
SELECT action, decided_by, reason, gates, decided_at FROM ops.decisions WHERE import_id = $1 ORDER BY decided_at;

-- name: turned_down
-- What people decided against a revision since its bytes were last approved. A decision about one reading of some
-- bytes also keeps out those of other parser versions.
WITH about_its_bytes AS (
    SELECT d.*, i.revision_no = r.revision_no OR r.state IN ('rejected', 'rolled-back', 'withdrawn') AS applies
    FROM ops.revisions AS r JOIN ops.imports AS i USING (sha256) JOIN ops.decisions AS d ON d.import_id = i.import_id
    WHERE r.revision_id = $1 AND r.state <> 'current' AND decided_by IS NOT NULL
)
SELECT action, decided_by, reason, decided_at FROM about_its_bytes
WHERE applies AND decided_at > ALL(SELECT decided_at FROM about_its_bytes WHERE action = 'approved') ORDER BY decided_at;

-- name: first_doubts
SELECT doubts FROM ops.imports JOIN ops.revisions AS r USING (sha256)
WHERE r.revision_id = $1 AND doubts <> '[]' AND NOT doubts @> '[{"code": "kept-out"}]' ORDER BY judged_at LIMIT 1;

-- name: way_back
SELECT import_id, approvable, later_import_id FROM ops.imports WHERE revision_id = $1
ORDER BY approvable DESC, import_id = $2 DESC, fetched_at DESC LIMIT 1;

-- name: rejected_rows
-- Where only some are shown, the harmless duplicates come last.
SELECT sheet, "row", reason, "column", repeats_row, cells::text FROM ops.quarantine
WHERE import_id = $1 AND ($2::text IS NULL OR reason = $2)
ORDER BY reason = 'duplicate' AND $3::bigint IS NOT NULL, sheet, "row" LIMIT $3 OFFSET $4;

-- name: dead_letters_of
SELECT letter_id, service, topic, last_error FROM ops.dead_letters WHERE state = 'dead' AND $1 = ANY(import_ids);

-- name: summary_check
-- Only a disagreement is reported with its figures, so the others are not sent.
SELECT uf, municipality, fuel, agrees, CASE WHEN NOT agrees THEN from_stations END AS from_stations,
       CASE WHEN NOT agrees THEN in_summary END AS in_summary
FROM ops.summary_check((SELECT ops.summary_pair($1))) ORDER BY uf, municipality, fuel;

-- name: vanished
SELECT * FROM ops.vanished_municipalities($1, $2) ORDER BY rows DESC, uf, municipality;

-- name: edition_changes
SELECT count(*) FILTER (WHERE a.digest IS NULL) AS added,
       count(*) FILTER (WHERE a.digest <> b.digest) AS changed,
       count(*) FILTER (WHERE b.digest IS NULL) AS no_longer_listed
FROM (SELECT * FROM ops.revision_stations WHERE revision_id = $1) AS a
FULL JOIN (SELECT * FROM ops.revision_stations WHERE revision_id = $2) AS b USING (station_key);

-- name: taking_back
-- The weeks that an approval let in stay its own when a new parser reads either of them again.
SELECT r.dataset, r.state, r.first_day, target.revision_id AS target_id,
       (SELECT name FROM ops.imports WHERE import_id = target.import_id) AS target_name,
       target.sha256 = r.sha256 AS same_file,
       (SELECT revision_id FROM ops.revisions
        WHERE sha256 = r.sha256 AND state = 'current' AND revision_no <> r.revision_no LIMIT 1) AS current_reading,
       ARRAY(SELECT DISTINCT dataset FROM ops.revisions WHERE state = 'current' AND sha256 IN (
           SELECT sha256 FROM ops.revisions
           WHERE sha256 <> r.sha256 AND approval_no IN (SELECT revision_no FROM ops.revisions WHERE sha256 = r.sha256)
       ) ORDER BY dataset) AS let_in
FROM ops.revisions AS r
LEFT JOIN ops.revisions AS target ON target.revision_no = CASE WHEN $2 THEN r.after_withdrawal ELSE r.after_rollback END
WHERE r.revision_id = $1;
