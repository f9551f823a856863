-- name: imports
SELECT import_id, name, dataset, status, rows, started_at, seconds FROM ops.imports
WHERE ($1::text IS NULL OR status = $1) AND ($2::text IS NULL OR kind = $2)
  AND ($3::text IS NULL OR strpos(lower(concat_ws(' ', name, dataset, import_id)), lower($3)) > 0
       OR ops.names_day_of($3, dataset, first_day, last_day))
ORDER BY started_at DESC, first_day DESC, import_id LIMIT $4 OFFSET $5;

-- name: held
-- Oldest first, since approving one may let the later ones in.
SELECT import_id, name, dataset, doubts, rows, judged_at FROM ops.held
ORDER BY first_day, dataset LIMIT $1 OFFSET $2;

-- name: revision_state
SELECT state FROM ops.revisions WHERE revision_id = $1;

-- name: reasons
SELECT import_id, name, revision_id, reasons FROM ops.imports WHERE import_id = $1;

-- name: volumes
-- A revision, the one that it was compared with, and those before it in its series. A registry's are its editions.
SELECT * FROM (
    SELECT r.revision_id, r.revision_no, r.dataset, r.state, r.import_id, r.as_of, r.last_day,
           coalesce(r.first_day, (r.as_of AT TIME ZONE INTERVAL '-3 hours')::date) AS day,
           (r.content ->> 'volume')::float8 AS volume, (r.rows ->> 'accepted')::integer AS accepted
    FROM ops.revisions AS given JOIN ops.revisions AS r USING (series)
    WHERE given.revision_id = $1 AND (
        r.revision_id IN ($1, $2)
        OR r.first_day < given.first_day AND r.state IN ('current', 'held')
        OR given.first_day IS NULL AND r.as_of < given.as_of AND r.state IN ('current', 'superseded')
    )
    ORDER BY r.revision_id IN ($1, $2) IS TRUE DESC, day DESC, r.as_of DESC LIMIT 12
) AS newest
ORDER BY day, as_of;

-- name: by_fuel_and_week
SELECT fuel, collected_on - extract(dow FROM collected_on)::integer AS week, count(*) AS rows,
       sum(price_milli) AS total_milli
FROM ops.observations WHERE revision_no = $1 GROUP BY 1, 2;
