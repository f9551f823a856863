-- name: weeks
-- Each survey week under what most concerns an operator: a held file, then whose prices show, then a refusal.
WITH days AS (
    SELECT day, max(revision_no) AS revision_no FROM official.owners WHERE until_change IS NULL GROUP BY day
), states AS (
    SELECT first_day AS week, 'held' AS state, import_id, 0 AS rank
    FROM ops.held JOIN ops.kinds USING (kind) WHERE owns_its_week
    UNION ALL
    SELECT day - extract(dow FROM day)::integer, CASE WHEN owns_its_week THEN 'published' ELSE 'history' END,
           import_id, CASE WHEN owns_its_week THEN 1 ELSE 2 END
    FROM days JOIN ops.revisions USING (revision_no) JOIN ops.kinds USING (kind)
    UNION ALL
    SELECT first_day, state, import_id, 3 FROM ops.revisions JOIN ops.kinds USING (kind)
    WHERE owns_its_week AND state IN ('rejected', 'rolled-back', 'withdrawn')
)
SELECT DISTINCT ON (week) week, state, import_id FROM states ORDER BY week, rank;

-- name: rows_by_state
SELECT first_day AS week, state, import_id, (
    SELECT coalesce(jsonb_object_agg(uf, rows), '{}') FROM (
        SELECT uf, sum(rows) AS rows FROM ops.revision_places JOIN ops.places USING (place_no)
        WHERE revision_id = newest.revision_id AND uf IS NOT NULL GROUP BY uf
    ) AS counted
) AS states
FROM (
    SELECT DISTINCT ON (first_day) first_day, state, import_id, revision_id
    FROM ops.revisions JOIN ops.kinds USING (kind)
    WHERE owns_its_week AND state IN ('current', 'held') ORDER BY first_day DESC, as_of DESC LIMIT 8
) AS newest
ORDER BY week DESC;

-- name: doubtful_locations
SELECT count(*) FROM ops.location_queue;

-- name: activity
SELECT decided_at, decided_by, reason, action, name AS subject, '/imports/' || import_id AS path
FROM ops.decisions JOIN ops.imports USING (import_id) WHERE decided_by IS NOT NULL
UNION ALL
SELECT decided_at, decided_by, reason, state, 'Dead letter of the ' || service, '/dead-letters/' || letter_id
FROM ops.dead_letters WHERE state <> 'dead'
UNION ALL
SELECT decided_at, decided_by, reason, action, 'Location of ' || cnpj, '/stations/' || station_id
FROM ops.location_reviews
UNION ALL
SELECT decided_at, decided_by, reason, 'edited', 'Station ' || cnpj, '/stations/' || station_id
FROM ops.station_edits JOIN ops.station_keys USING (station_id)
UNION ALL
SELECT decided_at, decided_by, reason, CASE WHEN ibge_code IS NULL THEN 'alias-removed' ELSE 'alias-added' END,
       format('%s (%s)', name, uf) || coalesce(' is ' || ibge_code, ''), '/municipalities'
FROM ops.aliases
UNION ALL
SELECT decided_at, decided_by, reason, 'dismissed', coalesce('The failure of ' || name, initcap(substr(subject, 9))),
       coalesce('/imports/' || import_id, '/')
FROM ops.decision_log LEFT JOIN ops.imports ON subject = 'concern failed ' || import_id WHERE subject LIKE 'concern %'
ORDER BY decided_at DESC LIMIT $1 OFFSET $2;
